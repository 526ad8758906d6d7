"""The books learn a seller from each bill that a person confirms."""

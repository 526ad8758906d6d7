"""The scorers, and the model folders that hold them."""

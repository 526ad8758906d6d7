"""Build the models that ship: one command each. docs/builds.md describes them."""

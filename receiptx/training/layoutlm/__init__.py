"""Fine-tune LayoutLM, as the paper does."""

CHECKPOINT = "checkpoint.pt"
"""The file from which a killed run continues."""

"""Fine-tune LayoutLM, as the paper does."""

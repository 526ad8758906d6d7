"""Fine-tune the text encoder and export it. Only building the embedded model needs this."""

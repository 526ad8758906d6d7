"""Train the encoder, write it as ONNX, and read it back."""

"""A pretrained multilingual text encoder that scores names, numbers, dates and kinds."""

NETWORK, PIECES = "encoder.onnx", "encoder.pieces"
"""Its files in a model folder: the network, and the vocabulary of sub-words."""
SPAN_FIELDS = ("creditorname", "invoicenumber", "documentdate")

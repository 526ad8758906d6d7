"""A pretrained multilingual encoder that reads a whole page with its layout, and marks values."""

from receiptx.record import FIELDS

NETWORK, PIECES = "encoder.onnx", "encoder.pieces"
"""Its files in a model folder: the network, and the vocabulary of sub-words."""
MARKED = (
    *FIELDS, "buyername", "ordernumber", "customernumber", "duedate", "servicedate", "tax", "item",
)  # fmt: skip
"""What it marks. The last two are the amounts of the tax lines and of the items."""
TAGS = 3
"""For each of those, a token can start a value, end one, and be in one."""
LONGEST = 14
"""The most tokens in a value."""

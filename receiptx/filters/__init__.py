"""`ocr` and `predict`, which join the layers below."""

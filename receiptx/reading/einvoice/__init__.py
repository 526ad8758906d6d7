"""The values in an e-invoice's XML."""

"""The QR codes that bills carry."""

"""PDFs: their pictures, their own text and their attachments."""

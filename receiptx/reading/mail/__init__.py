"""Mails: their attachments, and their text as pages."""

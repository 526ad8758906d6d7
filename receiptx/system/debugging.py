"""The one switch for those who report or mend a bug."""

import os

DEBUG = bool(os.environ.get("RECEIPTX_DEBUG"))
"""Show tracebacks, and what libraries print in the workers."""

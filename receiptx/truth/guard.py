"""The apostrophe that keeps a CSV cell from being a formula, and its removal on the way back.

It also follows a comma or a semicolon, since Excel splits a line at the separator of its own
locale, whatever the file uses. Text that already looks guarded gets one more, so none is lost.
"""

import re

_FORMULA = r"""'*[\s"]*(?:[=+@]|-[^\s;,])"""
_NEEDS_GUARD = re.compile(rf"^(?='*[\s\"]*[=+@-])|(?<=[;,])(?={_FORMULA})")
_GUARD = re.compile(rf"^'(?='*[\s\"]*[=+@-])|(?<=[;,])'(?={_FORMULA})")


def guard(text: str) -> str:
    return _NEEDS_GUARD.sub("'", text)


def unguard(text: str) -> str:
    return _GUARD.sub("", text)

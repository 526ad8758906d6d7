"""Truth written as JSON: one object, a list of them, or one to a line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from receiptx.truth.keys import by_key
from receiptx.truth.typed import UnreadableError

# Not orjson, which rounds long numbers. NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(object_pairs_hook=by_key, parse_float=Decimal, parse_constant=str)
_START = re.compile(r"[^\s\ufeff]")


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(
            f'line {line} is not UTF-8; save the file as UTF-8 (in Excel: xlsx or "CSV UTF-8")'
        ) from None


def json_values(text: str) -> Iterator[tuple[int, object]]:
    """Yield each value at the top level, with folded keys, and the line on which it starts."""
    line, counted, end = 1, 0, 0
    while start := _START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise UnreadableError(
                f"line {error.lineno}, column {error.colno} is not JSON: {error.msg}"
            ) from None
        except UnreadableError as error:
            raise UnreadableError(f"line {line}: {error}") from None
        except (RecursionError, ValueError, ArithmeticError):
            raise UnreadableError(f"line {line}: a number or a nesting is too large") from None
        yield line, value

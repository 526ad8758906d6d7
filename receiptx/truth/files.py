"""The truth file beside a document: a/b.json for a/b.png, and a/c.json for what a/c.eml holds."""

import os
import re
from contextlib import suppress

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.record import FIELDS, Truth
from receiptx.truth.keys import (
    ITEM_KEYS,
    JUDGED_KEYS,
    NAMING,
    TRUTH_KEYS,
    key_of,
    normalise,
    own_values,
    read_value,
)
from receiptx.truth.objects import decode, json_values
from receiptx.truth.typed import UnreadableError, digits_of

_KNOWN = {*TRUTH_KEYS, *ITEM_KEYS, *NAMING, "rate", "net", "tax", "checked"}
_COMMON_WORDS = ("items", "currency", "freight", "iban")
_OUR_SPELLING = re.compile(
    rf"""(?<![^\s{{,"'])(?:{"|".join(k for k in JUDGED_KEYS if k not in _COMMON_WORDS)})["']?\s*:"""
)
_KEY = re.compile(r"""["']([^"'\n]{1,80})["']\s*:""")


def json_beside(path: str | os.PathLike[str]) -> str:
    return os.path.splitext(path)[0] + ".json"


def truths_beside(path: str | os.PathLike[str]) -> dict[str, Truth]:
    """Return the truths beside a file by their `member`, which is empty where they name none."""
    name = json_beside(path)
    if not os.path.isfile(name):
        return {}
    try:
        with open(name, "rb") as file:
            return truths_in(file.read(limits.LINE_BYTES.most + 1), name)
    except OSError as error:
        raise _error(name, error.strerror) from None


def truths_in(data: bytes, name: str) -> dict[str, Truth]:
    """Return each member's truth. Several objects for one are its `bills`, in the file's order."""
    if not _is_meant_as_truth(data):
        return {}
    bills: dict[str, list[dict[str, object]]] = {}
    try:
        limits.LINE_BYTES.check(len(data))
        for each in _objects(data):
            if any(key in each for key in JUDGED_KEYS):
                bills.setdefault(str(each.get("member") or ""), []).append(each)
        return {member: _truth_of(objects) for member, objects in bills.items()}
    except (UnreadableError, DocumentError) as error:
        raise _error(name, error) from None


def _truth_of(objects: list[dict[str, object]]) -> Truth:
    if len({(str(each.get("source")), str(each.get("sha256"))) for each in objects}) > 1:
        raise UnreadableError("it holds several documents; give such a file to --truth")
    parts = [int(read_value("part", each.get("part"), digits_of) or 0) for each in objects]
    if any(parts) and sorted(parts) != list(range(1, len(parts) + 1)):
        raise UnreadableError(f"its parts are not the numbers from 1 to {len(parts)}")
    in_order = sorted(zip(parts, objects, strict=True), key=lambda pair: pair[0])
    bills = [own_values(each) | normalise(each) for _, each in in_order]
    return {"bills": bills} if len(bills) > 1 else bills[0]


def _error(name: str, cause: object) -> DocumentError:
    shown = os.path.basename(name).encode(errors="replace").decode()
    return DocumentError(f"truth file {shown}: {cause}")


def _objects(data: bytes) -> list[dict[str, object]]:
    found = [each for _, value in json_values(decode(data)) for each in _listed(value)]
    return [bill for each in found for bill in _listed(each.get("bills")) or [each]]


def _listed(value: object) -> list[dict[str, object]]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, dict)]


def _is_meant_as_truth(data: bytes) -> bool:
    """Tell truth, even with a typing error, from what a shop or a scanner put beside a document.

    Those share some keys, such as `items` or `orderNumber`, but have more of their own.
    """
    text = data.replace(b"\0", b"").decode(errors="replace")
    if _OUR_SPELLING.search(text):
        return True
    keys = top = {key_of(name) for name in set(_KEY.findall(text))}
    with suppress(UnreadableError):
        top = {key for each in _objects(data) for key in each}
    if not top.isdisjoint(FIELDS):
        return 2 * len(top & _KNOWN) >= len(top)
    if keys == {"items"} and not re.search(r":\s*(\[\s*\]|null)", text):
        return False
    return top <= _KNOWN and 2 * len(keys & _KNOWN) > len(keys) and not keys.isdisjoint(JUDGED_KEYS)

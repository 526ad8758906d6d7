"""Checks that a JSON object is a record, so that no stage has to doubt its keys.

The types in `record/__init__.py` are the only declaration, and msgspec validates against them.
This module first mends what other tools write differently. It keeps the mended value and not the
copy that msgspec makes, which would lack the keys that are not declared.
"""

import math
import re
from functools import cache
from typing import Any, cast, get_args, get_type_hints

import msgspec
from msgspec import inspect as types

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.record import VERSION, Page, PageLine, Paragraph, Record, with_error

NAMING_KEYS = ("source", "pages", "einvoice", "fields")
"""An object with none of these is no record."""

_HINTS = get_type_hints(Record)
_BOXES = ("box", "crop")
_DEFAULTS = {"confidence": 0.0, "origin": "text", "width": 0, "height": 0}
"""What a required key is where it is absent. Any other is null."""
_FRACTION_PAGE = 1000
"""The size of a page whose boxes are fractions of it, where it states none."""
_PLAIN_WORDS = {
    "str": "text", "int": "a whole number", "float": "a number", "bool": "true or false",
    "array": "a list", "object": "an object",
}  # fmt: skip

_type_of = cache(types.type_info)


def check_is_record(value: Any) -> None:
    """Raise DocumentError unless this is a record, sound or not, of a version that we know."""
    if not isinstance(value, dict):
        raise DocumentError("not a record: it is not a JSON object")
    if value.keys().isdisjoint(NAMING_KEYS):
        raise DocumentError("not a record: it has neither 'source' nor 'pages'")
    version = value.get("version")
    if version is not None and version != VERSION:
        raise DocumentError(
            f"record version {version!r:.20} is not {VERSION}, which this receiptx reads: "
            "upgrade receiptx"
        )


def checked(value: Any) -> Record:
    """Return the record in its normal form, or as an error record without its unsound keys.

    In normal form there is a `source`, each page has its size, boxes are whole pixels with
    their corners in order, and a known key that was null is absent, unless null is one of its
    values. `value` is not changed.
    """
    check_is_record(value)
    record = dict(value)
    problem = None
    for key, given in value.items():
        if key not in _HINTS:
            continue
        try:
            if given is None and not _fits(None, _HINTS[key]):
                del record[key]
            else:
                record[key] = _pages(given) if key == "pages" else _conformed(given, _HINTS[key])
        except DocumentError as error:
            problem = problem or f"'{key}': {error}"
            del record[key]
    record.setdefault("source", "-")
    return with_error(cast(Record, record), problem) if problem else cast(Record, record)


def _fits(value: Any, hint: Any) -> bool:
    try:
        msgspec.convert(value, hint)
    except msgspec.ValidationError:
        return False
    return True


def _conformed(value: Any, hint: Any, place: str = "") -> Any:
    """Return the value mended to fit the type, or raise DocumentError."""
    kind = _type_of(hint)
    mended = _mended(value, kind)
    try:
        msgspec.convert(mended, hint)
    except msgspec.ValidationError as error:
        if isinstance(kind, types.LiteralType):
            choices = " or ".join(get_args(hint))
            raise DocumentError(f"expected {choices}, not {value!r:.30}") from None
        raise DocumentError(_in_plain_words(str(error), place)) from None
    return mended


def _in_plain_words(message: str, place: str) -> str:
    problem, _, path = message.replace(", got ", ", not ").partition(" - at `$")
    problem = re.sub(
        r"`(.*?)`",
        lambda names: " or ".join(_PLAIN_WORDS.get(name, name) for name in names[1].split(" | ")),
        problem,
    )
    place += path.rstrip("`")
    return problem[0].lower() + problem[1:200] + (f", at {place}" if place else "")


def _mended(value: Any, kind: types.Type) -> Any:
    """Respell a value as its type would have it. What cannot be is left for msgspec to name."""
    if type(value) is str:
        return value
    if isinstance(kind, types.UnionType):
        kind = kind.types[0]
    if isinstance(value, dict):
        if isinstance(kind, types.TypedDictType):
            return _with_declared_keys(value, kind)
        if isinstance(kind, types.DictType):
            absent: Any = {} if isinstance(kind.value_type, types.TypedDictType) else None
            return {
                name: _mended(absent if each is None else each, kind.value_type)
                for name, each in value.items()
            }
    elif isinstance(value, list | tuple):
        if isinstance(kind, types.ListType):
            return [_mended(each, kind.item_type) for each in value]
    elif isinstance(kind, types.StrType):
        if type(value) in (int, float):  # jq and other tools write amounts so
            return str(value)
    elif isinstance(value, float):
        return _coordinate(value) if isinstance(kind, types.IntType) else float(value)
    return value


def _with_declared_keys(given: dict[str, Any], kind: types.TypedDictType) -> dict[str, Any]:
    mended = dict(given)
    for field in kind.fields:
        value = given.get(field.name)
        if value is None and not field.required:
            if not (isinstance(field.type, types.UnionType) and field.type.includes_none):
                mended.pop(field.name, None)
        elif field.name in _BOXES:
            mended[field.name] = _box(value)
        elif value is None:
            mended[field.name] = _DEFAULTS.get(field.name)
        else:
            mended[field.name] = _mended(value, field.type)
    return mended


def _coordinate(value: float) -> int:
    limits.COORDINATE.check(abs(value))
    if type(value) is int:
        return value
    if math.isnan(value):
        raise DocumentError("a coordinate is not a number")
    return round(float(value))


def _corners(box: Any) -> Any:
    match box:
        case [int() | float(), int() | float(), int() | float(), int() | float()]:
            return box
    raise DocumentError("a box must be [x0, y0, x1, y1]")


def _box(box: Any) -> list[int]:
    x0, y0, x1, y1 = map(_coordinate, _corners(box))
    return [min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)]


def _pages(given: Any) -> list[Page]:
    pages = given if type(given) is list else _conformed(given, list[Any])
    limits.PAGES.check(len(pages))
    words = (page.get("words") for page in pages if isinstance(page, dict))
    limits.WORDS.check(sum(len(each) for each in words if isinstance(each, list | tuple)))
    return [_page(page, f"[{number}]") for number, page in enumerate(pages)]


def _page(given: Any, place: str) -> Page:
    page: Page = given.copy() if _is_normal(given) else _mended_page(given, place)
    # Stale where a tool has dropped words.
    if not _is_partition([line["words"] for line in page.get("lines", ())], len(page["words"])):
        page.pop("lines", None)
    paragraphs = [paragraph["lines"] for paragraph in page.get("paragraphs", ())]
    if "lines" not in page or not _is_partition(paragraphs, len(page["lines"])):
        page.pop("paragraphs", None)
    return page


def _is_normal(page: Any) -> bool:
    """Tell a page that needs no mending. Nearly all of a record is words, so this must be fast."""
    if not isinstance(page, dict) or not _fits(page, Page):
        return False
    far, longest = limits.COORDINATE.most, limits.WORD_LENGTH.most
    try:
        for word in page["words"]:
            x0, y0, x1, y1 = word["box"]
            if not (-far <= x0 <= x1 <= far and -far <= y0 <= y1 <= far) or (
                len(word["text"]) > longest
            ):
                return False
    except ValueError:
        return False
    sized = 0 < page["width"] <= far and 0 < page["height"] <= far
    return sized and ("crop" not in page or page["crop"] == _box(page["crop"]))


def _mended_page(given: Any, place: str) -> Page:
    draft = _conformed(given, dict[str, Any], place)
    # Someone else's OCR may mean anything by these. They are then found anew.
    for key, hint in (("lines", list[PageLine]), ("paragraphs", list[Paragraph])):
        try:
            draft[key] = _conformed(draft.get(key), hint)
        except DocumentError:
            draft.pop(key, None)
    _scale_fractions(draft)
    page: Page = _conformed(draft, Page, place)
    boxes = [word["box"] for word in page["words"]]
    limits.WORD_LENGTH.check(max((len(word["text"]) for word in page["words"]), default=0))
    limits.COORDINATE.check(max(page["width"], page["height"]))
    if page["width"] <= 0:
        page["width"] = max([1, *(box[2] for box in boxes)])
    if page["height"] <= 0:
        page["height"] = max([1, *(box[3] for box in boxes)])
    return page


def _scale_fractions(page: dict[str, Any]) -> None:
    """Scale the boxes up where all are fractions of the page, as docTR's."""
    if not _fits(words := page.get("words"), list[dict[str, Any]]) or not words:
        return
    numbers = [n for word in words for n in _corners(word.get("box"))]
    if not all(-1 < n < 1.5 for n in numbers) or all(isinstance(n, int) for n in numbers):
        return
    for size in ("width", "height"):
        stated = _conformed(page.get(size) or 0, int, f".{size}")
        page[size] = stated if stated > 1 else _FRACTION_PAGE
    sizes = [page["width"], page["height"]] * 2
    page["words"] = [
        {**word, "box": [n * size for n, size in zip(word["box"], sizes, strict=True)]}
        for word in words
    ]


def _is_partition(groups: list[list[int]], count: int) -> bool:
    """Tell whether the groups refer to each of `count` things once, and none is empty."""
    return all(groups) and sorted([i for group in groups for i in group]) == list(range(count))

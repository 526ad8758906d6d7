"""Checks that a JSON object is a record, so that no stage has to doubt its keys."""

from collections.abc import Callable
from typing import Any, cast

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.record import VERSION, Record, with_error

_NUMBER = (int, float)
_FRACTION_PAGE = 1000
"""The size of a page whose boxes are fractions of it, where it states none."""


def check_is_record(value: Any) -> None:
    """Raise DocumentError unless this is a record, sound or not, of a version that we know."""
    if not isinstance(value, dict):
        raise DocumentError("not a record: it is not a JSON object")
    if value.keys().isdisjoint(("source", "pages", "einvoice", "fields")):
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
    their corners in order, and a known key that was null is absent. `value` is not changed.
    """
    check_is_record(value)
    record = dict(value)
    problem = None
    for key in value:
        if key in _CHECKS and value[key] is None:
            del record[key]
        elif key in _CHECKS:
            try:
                record[key] = _CHECKS[key](value[key])
            except DocumentError as error:
                problem = problem or f"'{key}': {error}"
                del record[key]
    record.setdefault("source", "-")
    return with_error(cast(Record, record), problem) if problem else cast(Record, record)


def _of(kinds: type | tuple[type, ...], name: str) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, kinds):
            raise DocumentError(f"expected {name}, not {_sketch(value)}")
        return value

    return check


def _sketch(value: Any) -> str:
    return {dict: "an object", list: "a list", type(None): "null"}.get(type(value)) or (
        f"{value!r:.30}"
    )


_text = _of(str, "text")
_number = _of(_NUMBER, "a number")
_flag = _of(bool, "true or false")
_list = _of((list, tuple), "a list")
_dict = _of(dict, "an object")
_class = _of((str, type(None)), "a class name or null")


def _each(check: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda values: [check(value) for value in _list(values)]


def _by_name(check: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda values: {name: check(value) for name, value in _dict(values).items()}


def _one_of(*choices: str) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if value not in choices:
            raise DocumentError(f"expected {' or '.join(choices)}, not {_sketch(value)}")
        return value

    return check


def _object(defaults: dict[str, Any], **checks: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Check the keys named. One that is null or absent gets its default, or else is absent."""

    def check(value: Any) -> Any:
        sound = dict(_dict(value))
        for key, check_key in checks.items():
            if sound.get(key) is not None:
                sound[key] = check_key(sound[key])
            elif key in defaults:
                sound[key] = defaults[key]
            else:
                sound.pop(key, None)
        return sound

    return check


def _value(value: Any) -> str | None:
    """Take a number as its text, since jq and other tools write amounts so."""
    if value is None:
        return None
    text: str = str(value) if type(value) in _NUMBER else _text(value)
    return text


def _coordinate(value: Any) -> int:
    if value != value:
        raise DocumentError("a coordinate is not a number")
    limits.COORDINATE.check(abs(_number(value)))
    return int(round(value))  # noqa: RUF046 (round keeps some numpy types)


def _corners(box: Any) -> Any:
    if not isinstance(box, list | tuple) or len(box) != 4:
        raise DocumentError("a box must be [x0, y0, x1, y1]")
    return box


def _box(box: Any) -> list[int]:
    x0, y0, x1, y1 = map(_coordinate, _corners(box))
    return [min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)]


def _pages(pages: Any) -> list[Any]:
    limits.PAGES.check(len(_list(pages)))
    limits.WORDS.check(sum(len(_list(_dict(page).get("words"))) for page in pages))
    return [_page(page) for page in pages]


def _page(given: Any) -> Any:
    page = _page_keys(given)
    if not _are_normal(page["words"]):
        page["words"] = [_word(word) for word in _in_pixels(page)]
    for size, far_edge in (("width", 2), ("height", 3)):
        if page.get(size, 0) <= 0:
            page[size] = max([1, *(word["box"][far_edge] for word in page["words"])])
    # Stale where a tool has dropped words, and of any shape from someone else's OCR.
    if not _is_partition(page.get("lines"), "words", len(page["words"])):
        page.pop("lines", None)
    if "lines" not in page or not _is_partition(
        page.get("paragraphs"), "lines", len(page["lines"])
    ):
        page.pop("paragraphs", None)
    return page


def _are_normal(words: list[Any]) -> bool:
    """Tell words that need no change. Nearly all of a record is words, so this is the hot loop."""
    far, longest = limits.COORDINATE.most, limits.WORD_LENGTH.most
    try:
        for word in words:
            text = word["text"]
            x0, y0, x1, y1 = word["box"]
            if not (
                type(text) is str
                and len(text) <= longest
                and type(x0 + y0 + x1 + y1) is int
                and -far <= x0 <= x1 <= far
                and -far <= y0 <= y1 <= far
                and type(word.get("confidence", 1.0)) in _NUMBER
                and type(word.get("label") or "") is str
                and type(word.get("predicted") or "") is str
            ):
                return False
    except (KeyError, TypeError, ValueError):
        return False
    return True


def _in_pixels(page: Any) -> list[Any]:
    """Return the words, with boxes scaled up where all are fractions of the page, as docTR's."""
    words: list[Any] = page["words"]
    boxes = [[_number(n) for n in _corners(_dict(word).get("box"))] for word in words]
    if not all(-1 < n < 1.5 for box in boxes for n in box):
        return words
    for size in ("width", "height"):
        page[size] = page[size] if page.get(size, 0) > 1 else _FRACTION_PAGE
    sizes = [page["width"], page["height"]] * 2
    return [
        {**word, "box": [n * size for n, size in zip(box, sizes, strict=True)]}
        for word, box in zip(words, boxes, strict=True)
    ]


def _word(given: Any) -> Any:
    word = _word_keys(given)
    limits.WORD_LENGTH.check(len(_text(word.get("text"))))
    for key in ("label", "predicted"):
        _class(word.get(key))
    return word


def _is_partition(groups: Any, key: str, count: int) -> bool:
    """Tell whether the groups refer to each of `count` things once, and none is empty."""
    try:
        indexes = [index for group in groups for index in group[key] or [-1]]
        classes = {group.get(name, "") for group in groups for name in ("label", "predicted")}
        return (
            type(groups) is list
            and type(sum(indexes)) is int
            and sorted(indexes) == list(range(count))
            and all(name is None or type(name) is str for name in classes)
        )
    except (KeyError, TypeError):
        return False


_PLACE = {"page": _coordinate, "box": _box}
_ITEM_KEYS = ("description", "quantity", "unitprice", "discount", "amount")
_TAX_KEYS = ("rate", "net", "tax")
_word_keys = _object({}, text=_value, box=_box, confidence=_number)
_page_keys = _object(
    {}, width=_coordinate, height=_coordinate, scale=_number, turn=_number, crop=_box
)
_field = _object(
    {"value": None, "confidence": 0.0, "origin": "text"},
    value=_value, confidence=_number, origin=_text, **_PLACE,
)  # fmt: skip
_items = _each(_object(dict.fromkeys(_ITEM_KEYS), **dict.fromkeys(_ITEM_KEYS, _value), **_PLACE))
_taxes = _each(_object(dict.fromkeys(_TAX_KEYS), **dict.fromkeys(_TAX_KEYS, _value)))

_CHECKS: dict[str, Callable[[Any], Any]] = {
    "source": _text,
    "sha256": _text,
    "pages": _pages,
    "einvoice": _object(
        {}, kind=_text, fields=_by_name(_value), items=_items, taxes=_taxes, error=_text
    ),
    "codes": _each(_text),
    "generated": _flag,
    "truth": _dict,
    "unmatched": _each(_text),
    "split": _one_of("train", "test"),
    "kind": _text,
    "fields": _by_name(lambda field: _field({} if field is None else field)),
    "items": _items,
    "taxes": _taxes,
    "confidence": _number,
    "trained_on": _flag,
    "status": _one_of("accept", "review", "error"),
    "reasons": _each(_text),
    "error": _text,
}

"""The keys that truth can have, and one document's truth in the record's spelling."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, EXTRA_FIELDS, FIELDS, KINDS, Truth
from receiptx.truth.typed import UnreadableError, amount_of, date_of, measure_of, shown, text_of

_Read = Callable[[object], str]

ITEM_KEYS: dict[str, _Read] = {
    "description": text_of,
    "quantity": measure_of,
    "unitprice": partial(measure_of, decimals=2),
    "discount": amount_of,
    "amount": amount_of,
}
_TABLES: dict[str, dict[str, _Read]] = {
    "items": ITEM_KEYS,
    "taxes": {"rate": measure_of, "net": amount_of, "tax": amount_of},
}
JUDGED_KEYS = (*FIELDS, *EXTRA_FIELDS, "items")
TRUTH_KEYS = (*FIELDS, *EXTRA_FIELDS, *_TABLES, "creditor", "kind")
NAMING = ("source", "member", "part", "pageregion", "sha256")
"""The keys that say which bill is meant."""

_NOTHING = {"", "-", "–", "—", "null", "none", "nan", "n/a"}
CHOICES = {"kind": KINDS, "payment": ("transfer", "debit", "paid")}
_TYPED_FOR = {
    "invoice": "rechnung", "receipt": "quittung kassenbon", "ticket": "fahrkarte",
    "creditnote": "gutschrift", "cardslip": "kartenbeleg", "quote": "angebot",
    "order": "bestellung auftragsbestätigung", "reminder": "mahnung",
    "deliverynote": "lieferschein", "letter": "brief",
    "transfer": "überweisung", "debit": "directdebit lastschrift",
    "paid": "bezahlt bar cash card karte kreditkarte paypal",
}  # fmt: skip
_MEANT = {word: choice for choice, words in _TYPED_FOR.items() for word in words.split()}


def key_of(name: object) -> str:
    """Fold a heading, so that "Gross Amount" and "gross_amount" are `grossamount`."""
    text = unicodedata.normalize("NFC", str(name))
    return re.sub(r"[\W_]+", "", re.sub(r"\([^()]*\)", "", text)).casefold()


def by_key(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    """Fold the keys of an object, and refuse a known one that stands twice with two values."""
    values: dict[str, object] = {}
    for name, value in pairs:
        key = key_of(name)
        if values.setdefault(key, value) != value and key in (*TRUTH_KEYS, *ITEM_KEYS, "source"):
            raise UnreadableError(f"{key} is given twice")
    return values


def normalise(values: Mapping[str, object], month_first: bool | None = None) -> Truth:
    """Return the truth among values with folded keys."""
    truth: Truth = {}
    for key, value in values.items():
        read: _Read = amount_of if key in AMOUNT_FIELDS else text_of
        if key in DATE_FIELDS:
            read = partial(date_of, month_first=month_first)
        if key == "discountpercent":
            read = measure_of
        if key in CHOICES:
            read = partial(_choice_of, choices=CHOICES[key])
        if key in _TABLES:
            truth[key] = _table(key, value)
        elif key in ("creditor", "kind"):
            if text := read_value(key, value, read):
                truth[key] = text
        elif key in TRUTH_KEYS and isinstance(value, list):
            truth[key] = [read_value(key, each, read) for each in value]
        elif key in TRUTH_KEYS:
            truth[key] = read_value(key, value, read)
    return truth


def _choice_of(value: object, choices: Collection[str]) -> str:
    """Read a kind or a payment. Any other word stays, since `score --by` can group by it."""
    key = key_of(text := text_of(value))
    return meant if (meant := _MEANT.get(key, key)) in choices else text.lower()


def is_own_key(key: str) -> bool:
    """Tell a key that means nothing to receiptx, such as `country`. `score --by` groups by it."""
    return key not in (*TRUTH_KEYS, *NAMING, "checked", "bills")


def own_values(values: Mapping[str, object]) -> Truth:
    """Return the plain values of a user's own keys, as text."""
    plain = ((key, one) for key, one in values.items() if not isinstance(one, list | dict | None))
    return {key: str(value) for key, value in plain if is_own_key(key)}


def read_value(key: str, value: object, read: _Read) -> str | None:
    """Read one value, or None where the cell says that there is none."""
    if value is None or (isinstance(value, str) and value.strip().casefold() in _NOTHING):
        return None
    try:
        return read(value)
    except UnreadableError as error:
        raise UnreadableError(f"{key}: {error}") from None


def _table(name: str, rows: object) -> list[dict[str, str | None]] | None:
    if rows is None:
        return None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UnreadableError(f"{name}: {shown(rows)} is not a list of objects")
    readers = _TABLES[name]
    return [
        {k: read_value(f"{k} {n} of {name}", v, readers[k]) for k, v in row.items() if k in readers}
        for n, row in enumerate(rows, 1)
    ]

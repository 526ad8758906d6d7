"""A page's texts, values and reasons, in English or German."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from receiptx.record import DATE_FIELDS
from receiptx.record.reasons import Objection
from receiptx.showing.labels import FIELD_LABELS
from receiptx.truth.columns import GERMAN, is_number

LANGUAGES = ("en", "de")

_OF_THE_FIELD = ("value", "rival", "shown")
"""The arguments of a reason that are spelled as its field is."""
_NUMBERS = ("rate", "net", "tax", "gross", "prepaid", "remainder", "stated", "sum", "confidence")
_COLUMN = re.compile(r"(?<= )(taxkey|euroamount)\b")
"""English reasons name a sheet's columns."""


@cache
def _texts() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("texts.toml").read_text("utf-8"))


class Wording:
    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.texts = {key: both[LANGUAGES.index(language)] for key, both in _texts().items()}
        self.labels = {n: GERMAN[n] for n in FIELD_LABELS} if language == "de" else FIELD_LABELS

    def say(self, key: str, /, **arguments: object) -> str:
        return self.texts[key].format_map(arguments)

    def spelled(self, name: str, value: object) -> str:
        """Spell a record's value as people write it. What they type is read back the same."""
        text = "" if value is None else str(value)
        if self.language != "de":
            return text
        if name in DATE_FIELDS:
            return re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\3.\2.\1", text)
        return text.replace(".", ",") if name in _NUMBERS or is_number(name) else text

    def reason(self, objection: Objection) -> str:
        arguments = {
            name: self.spelled(objection.field or "" if name in _OF_THE_FIELD else name, value)
            for name, value in objection.arguments.items()
        }
        text = objection.reason(objection.field, **arguments).worded(self.language, self.labels)
        return _COLUMN.sub(lambda key: FIELD_LABELS[key[0]].lower(), text)

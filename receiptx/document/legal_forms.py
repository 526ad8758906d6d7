"""Legal forms, such as "GmbH", and what only looks like one."""

import re
from functools import cache

from receiptx.document.blocks import Cell
from receiptx.locales.vocabulary import Key, Vocabulary
from receiptx.values.compare import fold


@cache
def legal_spellings(vocabulary: Vocabulary) -> dict[str, str]:
    return {fold(phrase): phrase for phrase in vocabulary.phrases["legal_form"]}


def legal_forms(cell: Cell) -> list[Key]:
    if "legal_form" not in cell.concepts:
        return []
    line = cell.span.line
    spellings = legal_spellings(line.notation.vocabulary)
    forms: list[Key] = []
    for key in cell.keys:
        if key.concept == "legal_form" and _is_legal_form(line.text, key, spellings, bool(forms)):
            forms.append(key)
    return forms


def _is_legal_form(text: str, key: Key, spellings: dict[str, str], follows_one: bool) -> bool:
    """Short forms count only as they are properly spelled: "kg" is a weight, "Sa" a day."""
    word = text[key.start : key.end]
    letters = fold(word)
    if len(letters) > 3:
        # "Company" also begins labels, such as that of a registration number.
        label = follows_one or not fold(text[: key.start])
        return not (label and letters.endswith("mpany"))
    if letters not in spellings and letters.replace("i", "l") not in spellings:
        return False
    glued = re.match(r"[\w@/-]|\.[a-z]{2}|[.:]? ?\d{1,2}[:.,-]", text[key.end :]) or re.search(
        r"(?:\d ?|[a-z]{2}\.|[-/@]|\b\w \w )$", text[: key.start]
    )
    proper = word.isupper() or "." in word or word == spellings.get(letters)
    return not glued and (proper or (follows_one and letters != "se"))

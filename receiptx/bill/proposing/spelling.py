"""Mend a name's misread characters from the rest of the document."""

import re
from collections import Counter
from functools import cache

from jellyfish import levenshtein_distance

from receiptx.document.analysis import Document
from receiptx.document.legal_forms import legal_spellings
from receiptx.locales.vocabulary import Vocabulary
from receiptx.values.compare import fold

_WORD = re.compile(r"[^\W_]{4,}")
_LETTER_SPACED = re.compile(r"(?<!\S)(?:[^\W\d] ){2,}[^\W\d](?!\S)")
_SLIPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=[^\W\d])1(?=[a-zäöü])|(?<=[a-zäöü]{2})1(?![\d.,/-])|(?<=[a-z])1(?=1[a-z])", "l"),
        (r"(?<=[a-zäöü]l)1\b|(?<=[a-zäöü]{2})I(?=[a-zäöü]?\b)", "l"),
        (r"(?<=[A-Z]{2})1(?=[A-Z])|(?<![\w-])1(?=[A-Z]{3})", "I"),
        (r"(?<=[^\W\d])0(?=[a-zäöü])", "o"),
        (r"(?<=[A-Z]{2})5(?=[A-Z])|(?<![\w-])5(?=[a-z]{4})", "S"),
        (r"(?<=[A-Z])0(?='?[A-Z])|(?<![\w-])0(?=[^\W\d]{2})", "O"),
        (r"^([^(]*)\)", r"\1"),
    ]
]
_ALIKE = str.maketrans("1i05386ndh", "llosbbgmob")
_MOST_WORDS = 600


def closed_up(name: str) -> str:
    return _LETTER_SPACED.sub(lambda match: match[0].replace(" ", ""), name)


def tidy(name: str, vocabulary: Vocabulary) -> str:
    """Turn digits within a word back into letters, and mend a misread legal form at the end."""
    for pattern, replacement in _SLIPS:
        name = pattern.sub(replacement, name)
    starts = [word.start() for word in re.finditer(r"(?<= )\w", name)][-3:]
    if any(fold(name[start:]) in legal_spellings(vocabulary) for start in starts[:-1]):
        return name
    for start in starts:
        if form := _legal_form_like(fold(name[start:]), vocabulary):
            return name[:start] + (form.upper() if name[start:].isupper() else form)
    return name


@cache
def _legal_outlines(vocabulary: Vocabulary) -> dict[str, str]:
    return {form: _outline(form) for form in legal_spellings(vocabulary) if len(form) > 2}


def _legal_form_like(letters: str, vocabulary: Vocabulary) -> str | None:
    """Return the legal form that some letters look like, where they are not it already."""
    spellings, outline = legal_spellings(vocabulary), _outline(letters)
    for form, other in () if letters in spellings else _legal_outlines(vocabulary).items():
        if outline == other:
            return spellings[form]
        long = len(form) > 5 or (len(form) > 3 and form[:3] == letters[:3])
        if long and abs(len(outline) - len(other)) < 2 and levenshtein_distance(outline, other) < 2:
            return spellings[form]
    return None


def _outline(letters: str) -> str:
    return letters.replace("rn", "m").translate(_ALIKE)


@cache
def _trade_words(vocabulary: Vocabulary) -> dict[str, None]:
    """Return the long words that are common in firms' names."""
    phrases = (*vocabulary.phrases["trade"], *vocabulary.phrases["country"])
    return dict.fromkeys(one.casefold() for one in phrases if len(one) > 7 and one.isalpha())


class WordCounts:
    """The document's words, with how often and how surely each was read."""

    def __init__(self, document: Document) -> None:
        self.counts: Counter[str] = Counter()
        self._weights: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}
        self._mended: dict[str, str] = {}
        self._trade = _trade_words(document.notation.vocabulary)
        self._domains = " ".join(document.domains)
        for line in document.lines:
            for word in line.words:
                for text in _WORD.findall(word["text"]):
                    key = text.casefold()
                    self.counts[key] += 1
                    self._weights[key] += round(100 * word.get("confidence", 1.0) ** 4)
                    self._spellings.setdefault(key, text)
        self._by_length: dict[int, list[str]] = {}
        for key in (*list(self.counts)[:_MOST_WORDS], *self._trade):
            self._by_length.setdefault(len(key), []).append(key)

    def _weight(self, key: str) -> int:
        in_domain = len(key) > 5 and fold(key) in self._domains
        return self._weights[key] + 100 * in_domain + 110 * (key in self._trade)

    def mend(self, name: str) -> str:
        """Replace each word by one that is a letter away and much better attested."""
        return _WORD.sub(lambda match: self._mend(match[0]), name)

    def _mend(self, word: str) -> str:
        if word not in self._mended:
            key = word.casefold()
            twins = [
                other
                for length in (len(key) - 1, len(key), len(key) + 1)
                for other in self._by_length.get(length, ())
                if (other[0] == key[0] or other[-1] == key[-1])
                and levenshtein_distance(key, other) == 1
                and other.isalpha()
                and key[:-1] != other
                and other[:-1] != key
            ]
            best = max(twins, key=self._weight, default=None)
            if best and self._weight(best) > self._weight(key) + 15 and fold(best) != fold(key):
                mended = self._spellings.get(best, best)
                mended = (
                    mended.upper()
                    if word.isupper()
                    else mended.capitalize()
                    if word.istitle()
                    else mended
                )
                self._mended[word] = mended
            else:
                self._mended[word] = word
        return self._mended[word]

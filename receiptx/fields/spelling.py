"""Mend a name's misread characters from the rest of the document."""

import re
from collections import Counter
from functools import cache

from jellyfish import levenshtein_distance

from receiptx.fields.document import Document
from receiptx.lexicon import phrases_of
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
        (r"\b[zZ] ?[0oO]\. ?[0oO]\b", "z o.o"),
        (r"\b[S5][A-Z0]N?(?=\W{0,2}[B38]H[DO0I]\b)", "SDN"),
        (r"(?<=SDN)(\W{0,2})[B38]H[DO0I]\b", r"\1BHD"),
        (r"(?<=[A-Z])0(?=[A-Z])|(?<![\w-])0(?=[^\W\d]{2})", "O"),
        (r"\b[G6](?:m|n|rn|in)[bh6](?:H|ll|II|N)\b|\bGmb(?:[Ii1]|\b)", "GmbH"),
        (r" 5/B\b", " S/B"),
        (r"\b(?:I\.L|[IL][IL])C$", "LLC"),
        (r"^([^(]*)\)", r"\1"),
    ]
]
_MOST_WORDS = 600


def tidy(name: str) -> str:
    """Close up letter-spaced words, and turn digits within a word back into letters."""
    name = _LETTER_SPACED.sub(lambda match: match[0].replace(" ", ""), name)
    for pattern, replacement in _SLIPS:
        name = pattern.sub(replacement, name)
    return name


@cache
def _trade_words() -> dict[str, None]:
    """Return the long words that are common in firms' names."""
    phrases = (*phrases_of("trade"), *phrases_of("country"))
    return dict.fromkeys(
        phrase.casefold() for phrase in phrases if len(phrase) > 7 and phrase.isalpha()
    )


class Vocabulary:
    """The document's words, with how often and how surely each was read."""

    def __init__(self, document: Document) -> None:
        self.counts: Counter[str] = Counter()
        self._weights: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}
        self._mended: dict[str, str] = {}
        self._domains = " ".join(document.domains)
        for line in document.lines:
            for word in line.words:
                for text in _WORD.findall(word["text"]):
                    key = text.casefold()
                    self.counts[key] += 1
                    self._weights[key] += round(100 * word.get("confidence", 1.0) ** 4)
                    self._spellings.setdefault(key, text)
        self._by_length: dict[int, list[str]] = {}
        for key in (*list(self.counts)[:_MOST_WORDS], *_trade_words()):
            self._by_length.setdefault(len(key), []).append(key)

    def _weight(self, key: str) -> int:
        in_domain = len(key) > 5 and fold(key) in self._domains
        return self._weights[key] + 100 * in_domain + 110 * (key in _trade_words())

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

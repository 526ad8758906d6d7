"""The one engine that finds key words, and the vocabulary of a document's languages.

Phrases match without regard to case, accents, spaces or punctuation. Short ones must be whole
words, long ones may be glued to a neighbour or have one character misread. The longest phrase at
a place wins: "Zwischensumme" is no "Summe".
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from re import Match
from typing import NamedTuple

from babel import Locale

from receiptx.locales.countries import countries_speaking
from receiptx.locales.languages import INTERNATIONAL, TOKEN, plain, plain_phrase, words_of

_CONFUSED_FROM = 4
_GLUED_FROM = 6
_MISREAD_FROM = 7
_LONGEST = 32
_CONFUSIONS = {"m": ("n", "h", "rn"), "w": tuple("uvhmn"), "u": ("v",), "v": ("u",), "e": ("c",)}
"""What the letters that dot-matrix type squeezes most are misread as."""
_SPELT_IN_FULL = ("unit", "joiner")
"""These concepts are looked up with `is_word`, and are no keys."""


class Key(NamedTuple):
    concept: str
    start: int
    end: int


def _less_one(text: str) -> list[str]:
    return [text[:i] + text[i + 1 :] for i in range(len(text))]


def _confused(phrase: str) -> Iterator[str]:
    """Yield a phrase with one letter confused, or with an m and a w both."""
    for i, letter in enumerate(phrase):
        for other in _CONFUSIONS.get(letter, ()):
            yield (once := phrase[:i] + other + phrase[i + 1 :])
            if letter == "m" and "w" in phrase:
                yield from (once.replace("w", wrong) for wrong in _CONFUSIONS["w"])


def _countries(language: str) -> dict[str, list[str]]:
    """Return the names of the countries that speak a language, as firms' names end in them."""
    if language == INTERNATIONAL:
        return {}
    codes = [country.code for country in countries_speaking(language)] + ["DE"]
    return {"country": [Locale(language).territories[code] for code in codes]}


class PhraseFinder:
    """Finds phrases among tokens, however the spaces between them fall."""

    def __init__(self, concepts: dict[str, list[str]], stems: Collection[str] = ()) -> None:
        """`concepts` are by plain phrase. Each of `stems` also matches a longer word's start."""
        self._concepts, self._stems = concepts, frozenset(stems)
        self._prefixes = {phrase[:i] for phrase in concepts for i in range(1, len(phrase))}
        self._stem_of = lru_cache(maxsize=1 << 15)(self._longest_stem)
        self._cached_within = lru_cache(maxsize=1 << 15)(self._within)

    def find(self, matches: list[Match[str]], tokens: list[str]) -> list[Key]:
        """Return the key words from left to right. `tokens` spell each of `matches` plainly."""
        keys, first = [], 0
        while first < len(tokens):
            joined, phrase, end = "", "", first + 1
            for last in range(first, len(tokens)):
                joined += tokens[last]
                if joined in self._concepts:
                    phrase, end = joined, last + 1
                elif self._stems and len(stem := self._stem_of(joined)) > len(phrase):
                    phrase, end = stem, last + 1
                if joined not in self._prefixes:
                    break
            for found in (phrase,) if phrase else self._cached_within(tokens[first]):
                span = matches[first].start(), matches[end - 1].end()
                if len(found) > 3 or not self._is_in_a_code(matches[first]):
                    keys += [Key(concept, *span) for concept in self._concepts[found]]
            first = end
        return keys

    def _longest_stem(self, word: str) -> str:
        stem = ""
        for start in accumulate(word):
            stem = start if start in self._stems else stem
            if start not in self._prefixes:
                break
        return stem

    def _within(self, token: str) -> tuple[str, ...]:
        """Return the phrases that a token holds without being one."""
        return ()

    def _is_in_a_code(self, token: Match[str]) -> bool:
        return False


class Vocabulary(PhraseFinder):
    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages = languages
        self.phrases: dict[str, list[str]] = defaultdict(list)
        """Each concept's phrases, as they are written."""
        concepts: dict[str, list[str]] = defaultdict(list)
        for language in (*languages, INTERNATIONAL):
            for concept, phrases in (words_of(language) | _countries(language)).items():
                self.phrases[concept] += phrases
                for phrase in map(plain_phrase, () if concept in _SPELT_IN_FULL else phrases):
                    if phrase and concept not in concepts[phrase]:
                        concepts[phrase].append(concept)
        short = (phrase for phrase in concepts if _CONFUSED_FROM <= len(phrase) < _MISREAD_FROM)
        misread = {wrong: concepts[phrase] for phrase in short for wrong in _confused(phrase)}
        super().__init__(misread | concepts)
        self._near = {
            shorter: phrase
            for phrase in concepts
            if len(phrase) >= _MISREAD_FROM
            for shorter in _less_one(phrase)
        }
        self._words = {c: {word.casefold() for word in self.phrases[c]} for c in _SPELT_IN_FULL}

    def is_word(self, concept: str, word: str) -> bool:
        return word.casefold() in self._words[concept]

    def keys(self, text: str) -> list[Key]:
        """Find the key words in a line, from left to right."""
        matches = list(TOKEN.finditer(text))
        return self.find(matches, [plain(match[0]) for match in matches])

    def _is_in_a_code(self, token: Match[str]) -> bool:
        """Tell the "fac" of "5f:ac" from a key word."""
        return token[0].islower() and token.string[token.start() - 1 : token.start()].isdigit()

    def _within(self, token: str) -> tuple[str, ...]:
        """Find the phrase that a token misspells, or those that it begins and ends with."""
        if len(token) < _GLUED_FROM:
            return ()
        if len(token) <= _LONGEST:
            if token in self._near:
                return (self._near[token],)
            for short in _less_one(token):
                if short in self._near:
                    return (self._near[short],)
        sizes = range(min(len(token), _LONGEST), _GLUED_FROM - 2, -1)
        head = next((token[:n] for n in sizes if token[:n] in self._concepts), "")
        tails = (token[-n:] for n in sizes if n <= len(token) - len(head))
        tail = next((tail for tail in tails if tail in self._concepts), "")
        return tuple(filter(None, (head, tail)))


@cache
def vocabulary_of(languages: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(languages)

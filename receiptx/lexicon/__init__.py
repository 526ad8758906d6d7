"""Key words. Each language has a folder of TOML files with `concept = ["phrase", ...]`.

Phrases match without regard to case, accents, spaces or punctuation. Short ones must be whole
words, long ones may be glued to a neighbour or have one character misread. Within a file name
(`fields`, `items`), the longest phrase at a place wins: "Zwischensumme" is no "Summe".
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from jellyfish import hamming_distance

_CONFUSED_FROM = 4
_GLUED_FROM = 6
_MISREAD_FROM = 7
_LONGEST = 32
_HOME = Path(__file__).parent
_TOKEN = re.compile(
    r"\d+|[A-ZÄÖÜ]?[a-zß-ɏ]+(?:[015][a-z]+)*|[A-ZÀ-Þß]+(?:[015][A-Z]+)*(?![a-zà-ɏ])|[#€$£%]"
)
_LOOK_ALIKES = str.maketrans("015l", "oisi")
_CONFUSIONS = {
    "m": ("n", "h", "rn"),
    "w": ("u", "v", "h", "m", "n"),
    "u": ("v",),
    "v": ("u",),
    "e": ("c",),
}


class Key(NamedTuple):
    concept: str
    start: int
    end: int


@lru_cache(maxsize=1 << 15)
def _plain(token: str) -> str:
    if token.isdigit():
        return "9"  # No phrase holds a number, so none reaches across one.
    letters = unicodedata.normalize("NFKD", token.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_LOOK_ALIKES)


def _plain_phrase(phrase: str) -> str:
    return "".join(map(_plain, _TOKEN.findall(phrase)))


def _less_one(text: str) -> list[str]:
    return [text[:i] + text[i + 1 :] for i in range(len(text))]


@cache
def tables(name: str) -> dict[str, dict[str, list[str]]]:
    """Return the files of one name, by language."""
    paths = sorted(_HOME.glob(f"*/{name}.toml"))
    return {path.parent.name: tomllib.loads(path.read_text("utf-8")) for path in paths}


class _Phrases:
    def __init__(self, name: str) -> None:
        self.concepts: dict[str, list[str]] = defaultdict(list)
        for table in tables(name).values():
            for concept, phrases in table.items():
                for plain in map(_plain_phrase, phrases):
                    if plain and concept not in self.concepts[plain]:
                        self.concepts[plain].append(concept)
        misread = {
            phrase[:i] + other + phrase[i + 1 :]: concepts
            for phrase, concepts in self.concepts.items()
            if _CONFUSED_FROM <= len(phrase) < _MISREAD_FROM
            for i, letter in enumerate(phrase)
            for other in _CONFUSIONS.get(letter, ())
        }
        self.concepts = misread | self.concepts
        self.prefixes = {phrase[:i] for phrase in self.concepts for i in range(1, len(phrase))}
        self.near = {
            short: phrase
            for phrase in self.concepts
            if len(phrase) >= _MISREAD_FROM
            for short in _less_one(phrase)
        }
        self.within = lru_cache(maxsize=1 << 15)(self._within)

    def find(self, tokens: list[str]) -> Iterator[tuple[str, int, int]]:
        """Yield each phrase, with its first token and the one after its last."""
        first = 0
        while first < len(tokens):
            joined, phrase, end = "", "", first + 1
            for last in range(first, len(tokens)):
                joined += tokens[last]
                if joined in self.concepts:
                    phrase, end = joined, last + 1
                if joined not in self.prefixes:
                    break
            for found in (phrase,) if phrase else self.within(tokens[first]):
                yield found, first, end
            first = end

    def _within(self, token: str) -> tuple[str, ...]:
        """Find the phrase that a token misspells, or those that it begins and ends with."""
        if len(token) < _GLUED_FROM:
            return ()
        if len(token) <= _LONGEST:
            if token in self.near:
                return (self.near[token],)
            for short in _less_one(token):
                if short in self.near:
                    return (self.near[short],)
        sizes = range(min(len(token), _LONGEST), _GLUED_FROM - 2, -1)
        head = next((token[:n] for n in sizes if token[:n] in self.concepts), "")
        tails = (token[-n:] for n in sizes if n <= len(token) - len(head))
        tail = next((tail for tail in tails if tail in self.concepts), "")
        return tuple(filter(None, (head, tail)))


@cache
def _phrases() -> list[_Phrases]:
    names = {path.stem for path in _HOME.glob("*/*.toml")} - {"months", "rates"}
    return [_Phrases(name) for name in sorted(names)]


def _in_a_code(text: str, token: re.Match[str]) -> bool:
    """Tell the "fac" of "5f:ac" from a key word."""
    return token[0].islower() and text[token.start() - 1 : token.start()].isdigit()


def find_keys(text: str) -> list[Key]:
    """Find the key words in a line, from left to right."""
    matches = list(_TOKEN.finditer(text))
    tokens = [_plain(match[0]) for match in matches]
    keys = [
        Key(concept, matches[first].start(), matches[end - 1].end())
        for phrases in _phrases()
        for phrase, first, end in phrases.find(tokens)
        if len(phrase) > 3 or not _in_a_code(text, matches[first])
        for concept in phrases.concepts[phrase]
    ]
    return sorted(keys, key=lambda key: key.start)


@cache
def phrases_of(concept: str) -> tuple[str, ...]:
    """Return a concept's phrases in all languages, as they are written."""
    return tuple(phrase for table in tables("fields").values() for phrase in table.get(concept, ()))


@cache
def usual_rates() -> frozenset[float]:
    return frozenset(float(rate) for table in tables("rates").values() for rate in table["rates"])


@cache
def _months(short_too: bool) -> dict[str, int]:
    """Each month's list begins with its full name."""
    return {
        _plain(name): int(number)
        for table in tables("months").values()
        for number, names in table.items()
        for name in (names if short_too else names[:1])
    }


@lru_cache(maxsize=1 << 10)
def month_number(name: str) -> int | None:
    """Return the month that a name stands for. A full name may have one letter misread."""
    plain = _plain(name)
    if month := _months(True).get(plain):
        return month
    near = {
        month
        for known, month in _months(False).items()
        if len(known) == len(plain) > 3 and hamming_distance(plain, known) == 1
    }
    return near.pop() if len(near) == 1 else None

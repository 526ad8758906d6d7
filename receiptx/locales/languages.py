"""The languages, each a folder with its key words as `concept = ["phrase", ...]`."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from itertools import filterfalse
from pathlib import Path

INTERNATIONAL = "international"
_FIRST, _ALWAYS = "de", "en"
"""German wins a tie, and English turns up on bills in any language."""
_HOME = Path(__file__).with_name("words")
_LETTER, _CAPITAL = "a-zß-öø-ÿ", "A-ZÀ-ÖØ-Þ"
_EXTENDED = [chr(code) for code in range(0x100, 0x250)]
_LETTER += "".join(filter(str.islower, _EXTENDED))
_CAPITAL += "".join(filter(str.isupper, _EXTENDED))
TOKEN = re.compile(
    rf"\d+|[{_CAPITAL}]?[{_LETTER}]+(?:[015][a-z]+)*"
    rf"|[{_CAPITAL}ß]+(?:[015][A-Z]+)*(?![{_LETTER.replace('ß', 'à')}])|[#€$£%]"
)
_CONFUSED_BY_OCR = str.maketrans("015lłøđ", "oisiiod")
_TELLS_NOTHING = ("unit", "joiner", "legal_form", "branch")
_SURE_FROM = 3


@lru_cache(maxsize=1 << 15)
def plain(token: str) -> str:
    """Spell a token without case, accents or the differences that OCR misses."""
    if token.isdigit():
        return "9"  # No phrase holds a number, so none reaches across one.
    letters = unicodedata.normalize("NFKD", token.casefold())
    return "".join(filterfalse(unicodedata.combining, letters)).translate(_CONFUSED_BY_OCR)


def plain_phrase(phrase: str) -> str:
    return "".join(map(plain, TOKEN.findall(phrase)))


@cache
def all_languages() -> tuple[str, ...]:
    names = {path.name for path in _HOME.iterdir()} - {INTERNATIONAL}
    return tuple(sorted(names, key=lambda name: (name != _FIRST, name)))


@cache
def words_of(language: str, file: str = "words") -> dict[str, list[str]]:
    path = _HOME / language / f"{file}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


@cache
def small_words(concept: str) -> tuple[str, ...]:
    """Return a concept's words in the grammar.toml of all languages, the longest first."""
    files = (words_of(language, "grammar") for language in (*all_languages(), INTERNATIONAL))
    words = dict.fromkeys(word for file in files for word in file.get(concept, ()))
    return tuple(sorted(words, key=len, reverse=True))


def any_of(*concepts: str) -> str:
    """Return a pattern that matches the small words of some concepts."""
    words = (word.split() for concept in concepts for word in small_words(concept))
    return "(?:{})".format("|".join(r"\.? ?".join(map(re.escape, parts)) for parts in words))


@cache
def _telling(language: str) -> frozenset[str]:
    """Return the words that speak for a language."""
    words = frozenset(
        word
        for concept, phrases in words_of(language).items()
        if concept not in _TELLS_NOTHING
        for phrase in phrases
        if " " not in phrase and len(word := plain_phrase(phrase)) > 2
    )
    shared = {INTERNATIONAL: (), _ALWAYS: (INTERNATIONAL,)}.get(language, (INTERNATIONAL, _ALWAYS))
    return words.difference(*map(_telling, shared))


def languages_of(text: str) -> tuple[str, ...]:
    """Return the languages of a text, the main one first: English and up to two others."""
    tokens = set(map(plain, set(TOKEN.findall(text))))
    if not tokens:  # Spares an XML file the words of all other languages.
        return _FIRST, _ALWAYS
    english = len(tokens & _telling(_ALWAYS))
    counts: dict[str, float] = {_ALWAYS: english}
    for least in (min(_SURE_FROM, max(english / 4, 1)), _SURE_FROM):
        found = {one: tokens & _telling(one) for one in all_languages() if one not in counts}
        best = max(found, key=lambda one: len(found[one]))
        if len(found[best]) >= least:
            counts[best] = len(found[best]) + 0.5
            tokens -= found[best]
    if len(counts) == 1 and not english:
        counts[_FIRST] = 0.5
    return tuple(sorted(counts, key=lambda one: -counts[one]))

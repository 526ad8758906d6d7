"""The names of the months: Babel's, and the spellings in a language's months.toml."""

from functools import cache, lru_cache

from babel import Locale
from jellyfish import hamming_distance

from receiptx.locales.languages import plain, words_of


@cache
def _names(languages: tuple[str, ...], width: str) -> dict[str, int]:
    """Map the "wide" or "abbreviated" names to numbers. The first language wins a clash."""
    names: dict[str, int] = {}
    for language in reversed(languages):
        for context in Locale(language).months.values():
            for month, name in context[width].items():
                word = plain(name.rstrip("."))
                names |= {word: month} | ({word[:3]: month} if width != "wide" else {})
        if width != "wide":
            extra = words_of(language, "months")
            names |= {plain(name): int(month) for month in extra for name in extra[month]}
    return names


@lru_cache(maxsize=1 << 10)
def month_number(name: str, languages: tuple[str, ...]) -> int | None:
    """Return the month that a name stands for. A full name may have one letter misread."""
    word, full = plain(name), _names(languages, "wide")
    if month := full.get(word) or _names(languages, "abbreviated").get(word):
        return month
    alike = (known for known in full if len(known) == len(word) > 3)
    near = {full[known] for known in alike if hamming_distance(word, known) == 1}
    return near.pop() if len(near) == 1 else None

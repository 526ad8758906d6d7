"""Settle 1 or l and 0 or O by the rest of the word, since tills print them almost alike."""

import re
from collections.abc import Sequence

LETTER = r"[^\W\d_]"
SMALL = "[a-zäöüß]"
# Each rule holds a pattern, what it stands for, and the least chance that the recogniser must
# have given to that. Inside a word of letters it needs almost none.
LETTER_RULES = (
    (re.compile(rf"(?<={LETTER})1(?=1?{SMALL})"), "l", 0),
    (re.compile(rf"(?<={SMALL})1"), "l", 0.02),
    (re.compile(rf"(?<={SMALL})0(?={LETTER})|(?<=[A-Z])0(?={SMALL})"), "o", 0.0),
    (re.compile(rf"0(?={LETTER}{{3}})|(?<=[A-Z])0(?=[A-Z])"), "O", 0.005),
)
DIGIT_RULES = (
    (re.compile(r"(?<=\d)[Oo]|[Oo](?=[.,]?\d)|(?<=\d[.,])[Oo]"), "0", 0.03),
    (re.compile(r"(?<=\d)[lI](?=[.,]?\d)|(?<=\d[.,])[lI](?=\d)"), "1", 0.03),
    (re.compile(r"(?<=\d)[;:](?=\d\d(?![\d:]))"), ",", 0.03),
)


def settle(word: str, rivals: Sequence[float]) -> str:
    """Return the word with each look-alike that its neighbours call for."""
    word = re.sub(r"^[0o]\.[0o]\.$", "o.o.", word)  # the Polish and Czech legal forms
    for token in re.finditer(r"[^\W_]+(?:(?<=[\dO])[.,;:][\dO][^\W_]*)*", word):
        letters = len(re.findall(LETTER, token[0]))
        digits = re.findall(r"\d", token[0])
        if letters > len(digits) and letters >= 3 and set(digits) <= {"0", "1"}:
            rules: Sequence[tuple[re.Pattern[str], str, float]] = LETTER_RULES
        else:
            rules = DIGIT_RULES if len(digits) >= letters else ()
        for pattern, meant, least in rules:
            for k in (token.start() + found.start() for found in pattern.finditer(token[0])):
                if rivals[k] >= least and word[k] == token[0][k - token.start()]:
                    word = word[:k] + meant + word[k + 1 :]
    return word

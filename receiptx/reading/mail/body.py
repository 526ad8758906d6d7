"""A mail's text, set as pages of words on a typewriter's grid. Nothing remote is loaded."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.mail.letters import Letter
from receiptx.reading.mail.mime import parse
from receiptx.record import Page, Word
from receiptx.values.amounts import find_amounts
from receiptx.values.dates import find_dates

_COLUMNS = 96
_CELL, _TYPE, _PITCH, _MARGIN = 22, 42, 56, 120
"""Pixels: a character's width and height, the distance between rows, and the margin."""
_LONGEST_PAGE = 400
_GAP = re.compile(r" {2,}")
_VOID = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_FORWARDED_HEADERS = {
    "sender": "from|von|de|da|van",
    "day": "date|sent|datum|gesendet|envoyé|fecha|enviado|data|inviato|verzonden",
    "subject": "subject|betreff|objet|asunto|oggetto|onderwerp",
    "other": "to|an|à|pour|para|a|aan|cc|kopie|reply-to|antwort an",
}
_FORWARDED_HEADER = re.compile(
    r"\W{0,8}(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _FORWARDED_HEADERS.items())
    + r") ?:\*? *",
    re.IGNORECASE,
)


def body_pages(data: bytes) -> list[Page]:
    letter = parse(data)
    limits.MAIL_TEXT.check(len(letter.text))
    text = _from_html(letter.text) if letter.is_html else _QUOTE_MARKS.sub("", letter.text)
    rows = list(_with_headers(_as_first_sent(replace(letter, text=_visible(text)))))
    limits.WORDS.check(sum(len(row.split()) for row in rows))
    lines = [line for row in rows for line in _fitted(row)]
    limits.PAGES.check(len(lines) / _LONGEST_PAGE)
    return [_page(lines[i : i + _LONGEST_PAGE]) for i in range(0, len(lines), _LONGEST_PAGE)]


def _from_html(html: str) -> str:
    from inscriptis import Inscriptis
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig
    from lxml.html import HTMLParser, document_fromstring

    # Mail programs show what follows a stray </html>, and libxml2 drops it.
    whole = "<html><body>" + re.sub(r"</(?:html|body)\s*>", "", html, flags=re.IGNORECASE)
    # Without huge_tree, all that follows a depth of 256 tags is dropped in silence.
    parser = HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    tree = document_fromstring(whole.encode(), parser)
    styled = [each for each in tree.xpath("//*[@style]") if _VOID.search(each.get("style"))]
    for unseen in [*tree.xpath("//title | //s | //del | //strike | //*[@hidden]"), *styled]:
        if unseen.getparent() is not None:
            unseen.drop_tree()
    # A logo's alternative text is often the only place that names the seller.
    for picture in tree.xpath("//img[@alt]"):
        picture.tag, picture.text = "span", f" {picture.get('alt')} "
    # inscriptis knows no colspan, and joins the text before a table to its first row.
    for cell in tree.xpath("//*[@colspan > 1 and @colspan < 20]"):
        for _ in range(1, int(cell.xpath("number(@colspan)"))):
            cell.addnext(cell.makeelement("td"))
    for table in tree.xpath("//table"):
        table.addprevious(table.makeelement("div"))
    config = ParserConfig(css=CSS_PROFILES["strict"].copy(), table_cell_separator="    ")
    try:
        text: str = Inscriptis(tree, config).get_text()
    except RecursionError:
        raise DocumentError("too large: the mail's HTML is nested too deeply") from None
    return text


def _visible(text: str) -> str:
    """Spell every space as a space, and drop the characters that take no room."""
    changes = {
        ord(c): " " if unicodedata.category(c) == "Zs" else None
        for c in set(text) - set("\n\t")
        if unicodedata.category(c) in ("Zs", "Cf", "Cc") or c == "\N{COMBINING GRAPHEME JOINER}"
    }
    return unicodedata.normalize("NFC", text.translate(changes)).replace("\t", "  \t").expandtabs()


def _as_first_sent(letter: Letter) -> Letter:
    """Take the headers of a mail that is forwarded within the text, and drop the note above it.

    The forwarder's name and date would otherwise pass for the bill's.
    """
    rows = letter.text.split("\n")
    first = start = 0
    block: dict[str, str] = {}
    for number, row in enumerate([*rows, "end"]):
        if header := _FORWARDED_HEADER.match(row):
            block[str(header.lastgroup)] = row[header.end() :].strip()
            start = number if len(block) == 1 else start
        elif row.strip():
            if block.keys() >= {"sender", "subject"}:
                if sum(bool(find_amounts(above[:1000])) for above in rows[first:start]) > 1:
                    break  # The bill is a reply, and what follows is quoted.
                first = number
                sender, day, subject = block["sender"], block.get("day", ""), block["subject"]
                letter = replace(letter, sender=sender, day=day, subject=subject)
            block = {}
    return replace(letter, text="\n".join(rows[first:]))


def _with_headers(letter: Letter) -> Iterator[str]:
    """Yield the rows, with the headers below them, where they do not pass for a letterhead."""
    rows = [row.rstrip() for row in textwrap.dedent(letter.text).strip("\n").split("\n")]
    yield from (row for row, last in zip(rows, ["", *rows], strict=False) if row or last)
    yield ""
    yield _visible(f"From: {letter.sender}")
    yield _visible(f"Subject: {letter.subject}")
    if letter.day and not any(find_dates(row[:1000]) for row in rows):
        yield f"Date: {letter.day}"


def _fitted(row: str) -> list[str]:
    """Bring a row within the page: close its gaps, and wrap it only if it is still too long."""
    if len(row) <= _COLUMNS:
        return [row]
    *cells, last = _GAP.split(row.strip())
    if not cells or len(last) > _COLUMNS // 3:
        return textwrap.wrap("   ".join([*cells, last]), _COLUMNS, break_on_hyphens=False)
    # The last cell is an amount, as a rule, and stays in the first line of its label.
    first, *rest = textwrap.wrap("   ".join(cells), _COLUMNS - len(last) - 3)
    return [first.ljust(_COLUMNS - len(last)) + last, *rest]


def _page(lines: list[str]) -> Page:
    words = []
    for number, line in enumerate(lines):
        top = _MARGIN + number * _PITCH
        for word in re.finditer(r"\S+", line):
            left, right = (_MARGIN + _CELL * column for column in word.span())
            words.append(Word(text=word[0], box=[left, top, right, top + _TYPE], confidence=1.0))
    width = 2 * _MARGIN + _CELL * max(60, *map(len, lines))
    return Page(width=width, height=2 * _MARGIN + _PITCH * len(lines), words=words, origin="mail")

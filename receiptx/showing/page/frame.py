"""The HTML around the bills, with its style and its scripts inside."""

import base64
import hashlib
import html
from collections.abc import Iterable
from importlib.resources import files
from string import Template

import orjson

from receiptx.record import EXTRA_FIELDS
from receiptx.showing.colours import EXTRA_COLOUR, FIELD_COLOURS, ITEM_COLOUR
from receiptx.showing.page.data import BOOKING
from receiptx.showing.page.wording import Wording
from receiptx.truth.keys import CHOICES

_FACTS = ("currency", "kind", "payment")
_GROUPS = {
    "five": list(FIELD_COLOURS),
    "facts": _FACTS,
    "booking": BOOKING,
    "extras": [name for name in EXTRA_FIELDS if name not in _FACTS],
}
_SHARED = ("page.html", "page.css", "viewer.js", "bill.js")


def frame(wording: Wording, package: str, names: Iterable[str]) -> str:
    """Return the page. `names` are further files of a package: markup, styles and scripts."""
    paths = [*(files(__package__) / n for n in _SHARED), *(files(package) / n for n in names)]
    (page, *controls), styles, scripts = (
        [path.read_text("utf-8") for path in paths if path.name.endswith(suffix)]
        for suffix in (".html", ".css", ".js")
    )
    script = "\n".join(['"use strict";', *scripts])
    colours = FIELD_COLOURS | {"extra": EXTRA_COLOUR, "item": ITEM_COLOUR}
    shared = {"texts": wording.texts, "labels": wording.labels}
    texts = {key: html.escape(text) for key, text in wording.texts.items()}
    return Template(page).substitute(
        texts,
        language=wording.language,
        colours="".join(f"--{name}:{colour};" for name, colour in colours.items()),
        style="\n".join(styles),
        controls=Template("".join(controls)).substitute(texts),
        shared=json_element("shared", shared | {"groups": _GROUPS, "choices": CHOICES}),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def json_element(kind: str, value: object) -> str:
    text = orjson.dumps(value).decode().replace("<", r"\u003c")  # so no text can end the element
    return f'<script type="application/json" class="{kind}">{text}</script>'

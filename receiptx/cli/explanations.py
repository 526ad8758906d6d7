"""What `predict --explain` prints: for each bill a field's candidates, and the evidence."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from receiptx.cli.screen import Screen
from receiptx.record import Contender, Evidence, Explanation, Record, name_of
from receiptx.system.printable import printable

_LONGEST_LINE = 120


def print_explanations(records: Iterable[Record], output: BinaryIO) -> None:
    screen = Screen(output, width=None if output.isatty() else _LONGEST_LINE)
    for record in records:
        parts = (Padding(part, (0, 0, 1, 2), expand=False) for part in _parts(record))
        screen.write(_text(f"{name_of(record)}: {record['status']}", "bold"), *parts)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _parts(record: Record) -> Iterator[RenderableType]:
    if record["status"] == "error":
        yield _text(record.get("error", ""))
        return
    explanation = record["explanation"]
    reasons = [_text(reason, "yellow") for reason in record["reasons"]]
    yield Text("\n").join([_text(_summary(record, explanation)), *reasons])
    if explanation["candidates"]:
        yield _candidates(explanation["candidates"])
    if explanation["evidence"]:
        yield _evidence(explanation["evidence"])


def _summary(record: Record, explanation: Explanation) -> str:
    name = explanation["field"]
    field = record["fields"].get(name)
    value = field["value"] or "none" if field else record["kind"]
    if "fields" in record.get("einvoice", {}):
        more = "; its pages alone would give:" * bool(explanation["candidates"])
        return f"{name} = {value}, as the XML states it{more}"
    return f"{name} = {value}" + (f", confidence {field['confidence']:.2f}" if field else "")


def _candidates(candidates: list[Contender]) -> Table:
    scorers = list(candidates[0]["scores"])
    table = Table(box=None, pad_edge=False)
    table.add_column("candidate", overflow="fold", max_width=36)
    for name in ("together", *scorers):
        table.add_column(_text(name), justify="right")
    table.add_column("at", no_wrap=True)
    table.add_column("line", overflow="fold")
    for place, one in enumerate(candidates):
        shares = one["probability"], *(one["scores"][name] for name in scorers)
        line = one.get("text", "")
        line = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
        table.add_row(
            _text(one["value"] or "none"),
            *(f"{share:.3f}" for share in shares),
            f"{one['page'] + 1}:{one['line'] + 1}" if "page" in one else "",
            _text(f"{line} ({one['note']})".strip() if "note" in one else line),
            style="" if place else "bold",
        )
    return table


def _evidence(evidence: list[Evidence]) -> Table:
    table = Table("evidence", box=None, pad_edge=False)
    table.add_column("value", justify="right")
    table.add_column("effect", justify="right")
    for one in evidence:
        effect = Text(f"{one['effect']:+.2f}", "green" if one["effect"] > 0 else "red")
        table.add_row(_text(one["name"].replace("_", " ")), f"{one['value']:.2f}", effect)
    return table

"""The manual says what the program does."""

import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints, is_typeddict

import click
import pytest

from receiptx import limits, record
from receiptx.cli.commands import COMMANDS, cli
from tests.processes import IN_SHELL, records_in

ROOT = Path(__file__).parent.parent
PAGES = {"receiptx": None} | {f"receiptx-{name}": name for name in COMMANDS}


def command_of(name):
    return cli.get_command(click.Context(cli), name) if name else cli


def long_options(command):
    options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
    return {name for name in options if name.startswith("--")} - {"--help"}


def sections_of(page):
    roff = (ROOT / "man" / page).read_text(encoding="utf-8").replace("\\-", "-")
    parts = re.split(r'^\.SH "?(.*?)"?\n', roff, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize(("page", "name"), PAGES.items())
def test_a_man_page_lists_the_options_of_its_command(page, name):
    sections = sections_of(f"{page}.1")
    assert sections.keys() >= {"NAME", "SYNOPSIS", "DESCRIPTION", "EXIT STATUS", "EXAMPLES"}
    listed = set(re.findall(r"--[a-z][a-z0-9-]*", sections["OPTIONS"])) - {"--help"}
    assert listed == long_options(command_of(name))


def test_the_main_page_names_every_command_and_no_page_is_left_over():
    assert re.findall(r"receiptx-(\w+)", sections_of("receiptx.1")["COMMANDS"]) == list(COMMANDS)
    assert {path.stem for path in (ROOT / "man").glob("*.1")} == PAGES.keys()


@pytest.mark.parametrize("name", PAGES.values())
def test_every_help_has_an_example_and_explains_each_option(run, name):
    shown = run(*filter(None, [name]), "--help").stdout.decode()
    assert re.search(rf"Examples?:\n.*receiptx {name or ''}", shown, re.DOTALL)
    assert all(p.help for p in command_of(name).params if isinstance(p, click.Option))


def test_every_example_uses_options_that_exist():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("man/*")]
    texts = [path.read_text(encoding="utf-8").replace("\\-", "-") for path in files]
    texts += [command_of(name).help for name in PAGES.values()]
    calls = re.findall(rf"receiptx ({'|'.join(COMMANDS)}) ([^|`\n]*)", "\n".join(texts))
    used = {(name, option) for name, rest in calls for option in re.findall(r"--[a-z0-9-]+", rest)}
    assert used
    assert not {(n, o) for n, o in used if o not in long_options(command_of(n)) | {"--help"}}


def test_the_record_page_names_every_key():
    page = " ".join(sections_of("receiptx-record.5").values())
    bold = " ".join(re.findall(r"^\.B[RI]? (.*)", page, re.MULTILINE))
    shapes = [shape for shape in vars(record).values() if is_typeddict(shape)]
    keys = {key for shape in shapes for key in get_type_hints(shape)}
    assert not keys.union(record.FIELDS, record.EXTRA_FIELDS) - set(re.findall(r"\w+", bold))


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = [value for value in vars(limits).values() if isinstance(value, limits.Limit)]
    assert [limit for limit in stated if f"| {limit.most:,} |" not in page] == []


def imports_in(errors):
    return set(re.findall(r"^import time:.*\| +(\w+)", errors.decode(), re.MULTILINE))


def test_the_main_job_imports_none_of_the_extras(fixtures):
    picture = min(path for path in fixtures.rglob("*") if path.suffix in (".png", ".jpg"))
    job = f'{IN_SHELL} ocr "$0" | {IN_SHELL} predict | {IN_SHELL} score --json'
    script = f"export PYTHONPROFILEIMPORTTIME=1 RECEIPTX_DEBUG=1; {job}"
    done = subprocess.run(["sh", "-c", script, picture], capture_output=True, check=True)
    assert records_in(done.stdout)[0]["documents"] == 1
    assert "onnxruntime" in imports_in(done.stderr)  # So the workers' imports are seen too.
    assert not imports_in(done.stderr) & {"torch", "transformers", "easyocr"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "receiptx", "--help"]
    imported = imports_in(subprocess.run(command, capture_output=True, check=True).stderr)
    assert "click" in imported
    assert not imported & {"numpy", "rich", "PIL", "lxml", "onnxruntime", "torch"}

"""What keeps a build from using stale records or other fonts."""

import pytest

from builds import fonts
from builds.corpus import key_of
from fixtures.pages.logos import FONTS


def test_a_cache_key_follows_the_documents_and_their_truth_and_not_the_folder(tmp_path):
    keys = []
    for name, truth in (("a", "{}"), ("b", "{}"), ("c", '{"grossamount": "1.00"}')):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bill.json").write_text(truth)
        keys.append(key_of(tmp_path / name))
    assert keys[0] == keys[1] != keys[2]


def test_the_layouts_fonts_are_pinned():
    pinned = {family for own in fonts.PACKAGES.values() for family in own}
    assert pinned >= {family for own in FONTS.values() for family in own}


def test_a_build_names_the_package_of_a_missing_font(monkeypatch):
    families = (family for own in fonts.PACKAGES.values() for family in own if family != "Lato")
    listed = "".join(f"{family}\t\t{family}.ttf\n" for family in families)
    monkeypatch.setattr("subprocess.check_output", lambda *_, **__: listed)
    with pytest.raises(SystemExit, match=r"apt-get install fonts-lato=\S+$"):
        fonts.require_fonts.__wrapped__()

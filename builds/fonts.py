"""The fonts that the builds print in. Another font in a missing one's place would go unnoticed."""

import subprocess
from functools import cache
from typing import NamedTuple

PACKAGES = {
    "fonts-comfortaa=3.001-3": ["Comfortaa"],
    "fonts-crosextra-caladea=20200211-1": ["Caladea"],
    "fonts-crosextra-carlito=20220224-1": ["Carlito"],
    "fonts-dejavu-core=2.37-6": ["DejaVu Sans", "DejaVu Sans Mono", "DejaVu Serif"],
    "fonts-inconsolata=001.010-6": ["Inconsolata"],
    "fonts-kaushanscript=1.02-2.1": ["Kaushan Script"],
    "fonts-lato=2.0-2.1": ["Lato"],
    "fonts-league-spartan=2.210-1": ["League Spartan"],
    "fonts-liberation2=2.1.5-1": ["Liberation Mono", "Liberation Sans", "Liberation Serif"],
    "fonts-lobster=2.0-2.1": ["Lobster Two"],
    "fonts-open-sans=1.11-2": ["Open Sans", "Open Sans Condensed"],
    "fonts-play=1.002+20150307.1-0.1": ["Play"],
    "fonts-quicksand=0.2016-2.1": ["Quicksand"],
    "fonts-roboto-unhinted=2:0~20170802-3": ["Roboto", "Roboto Condensed"],
    "fonts-urw-base35=20200910-7": [
        "C059", "Nimbus Mono PS", "Nimbus Roman", "Nimbus Sans", "Nimbus Sans Narrow", "P052",
        "URW Bookman", "URW Gothic", "Z003",
    ],
}  # fmt: skip
"""The families of each package of Debian 12."""


class Font(NamedTuple):
    family: str
    spacing: str
    """Empty unless the pitch is fixed."""
    file: str


@cache
def require_fonts() -> list[Font]:
    """Return the files of the families above, or end the build if a family is missing."""
    form = "%{family[0]}\t%{spacing}\t%{file}\n"
    try:
        listed = subprocess.check_output(["fc-list", "--format", form], text=True)
    except FileNotFoundError:
        raise SystemExit("fc-list is missing: apt-get install fontconfig") from None
    fonts = {Font(*row.split("\t")) for row in listed.splitlines()}
    present = {font.family for font in fonts}
    if missing := [name for name, own in PACKAGES.items() if not present.issuperset(own)]:
        raise SystemExit(f"fonts are missing: apt-get install {' '.join(missing)}")
    wanted = {family for own in PACKAGES.values() for family in own}
    return sorted(font for font in fonts if font.family in wanted)

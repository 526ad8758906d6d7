"""DATEV's tax keys. A rate that has no key stands in for one, spelled as "5.5 %"."""

import re
from decimal import Decimal

NO_KEY = "0"
INPUT_TAX = ("9", "8")
"""At the standard and at the reduced rate."""
NEW_INPUT_TAX = ("401", "402")
EU_GOODS, EU_SERVICE, OTHER_REVERSE_CHARGE = "19", "506", "511"

_OLD_KEYS = {
    "401": "9", "402": "8",
    "701": "19", "702": "18",
    "506": "94", "507": "91", "511": "94", "512": "91", "526": "94", "527": "91",
}  # fmt: skip
_FOR_EU_GOODS = re.compile(r"1[789]|7\d\d")
_FOR_REVERSE_CHARGE = re.compile(r"9[1-5]|5\d\d")


def old_key(key: str) -> str:
    """Return the short key that a key of three digits stands for."""
    return _OLD_KEYS.get(key, key)


def are_alike(one: str, other: str) -> bool:
    """Tell 506 and 94, which agree, from 506 and 511, which name different cases."""
    return one in (other, old_key(other)) or other == old_key(one)


def is_for_eu_goods(key: str) -> bool:
    return bool(_FOR_EU_GOODS.fullmatch(key))


def is_self_assessed(key: str) -> bool:
    """Tell a key for a bill without tax, on which the buyer owes it."""
    return is_for_eu_goods(key) or bool(_FOR_REVERSE_CHARGE.fullmatch(key))


def rate_as_key(rate: Decimal) -> str:
    return f"{rate.normalize():f} %"


def is_rate(key: str) -> bool:
    return key.endswith("%")

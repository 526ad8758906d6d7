"""The creditors' master data, from which DATEV opens their accounts."""

from collections.abc import Iterable
from datetime import date

from stdnum import iban

from receiptx.books.datev import extf
from receiptx.books.datev.charts import Chart
from receiptx.books.datev.columns import CREDITOR
from receiptx.books.datev.settings import DatevSettings
from receiptx.books.datev.taxes import in_the_eu
from receiptx.values.firm import Creditor

_FIRM = "2"
_MOST_BANKS = 10


def creditors_file(creditors: Iterable[Creditor], settings: DatevSettings, day: date) -> bytes:
    """Return the file for those that have a creditor's account of their own, or b"" for none."""
    chart, rows = Chart(settings), dict[int, bytes]()
    for creditor in creditors:
        account = int(creditor.account or 0)
        if account in chart.creditor_accounts and account != chart.sundry and account not in rows:
            rows[account] = _row(creditor, account)
    return extf.creditors_head(settings, day) + b"".join(rows.values()) if rows else b""


def _row(creditor: Creditor, account: int) -> bytes:
    vatid = next((one for one in creditor.vatids if in_the_eu(one[:2])), "")
    values = {
        "Konto": str(account),
        "Name (Adressatentyp Unternehmen)": extf.plain_text(creditor.name, 50),
        "Adressatentyp": _FIRM,
        "EU-Land": vatid[:2],
        "EU-USt-IdNr.": extf.plain_text(vatid[2:], 13),
    }
    ibans = [one for one in creditor.ibans if iban.is_valid(one, check_country=False)]
    for bank, number in enumerate(ibans[:_MOST_BANKS], 1):
        values[f"Länderkennzeichen {bank}"], values[f"IBAN {bank}"] = number[:2], number
        values[f"Kennz. Haupt-Bankverb. {bank}"] = "1" if bank == 1 else "0"
    return extf.row(CREDITOR, values)

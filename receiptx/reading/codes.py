"""Find QR codes."""

import zxingcpp

from receiptx.reading.arrays import Grey


def find_codes(page: Grey) -> list[str]:
    found = zxingcpp.read_barcodes(
        page,
        formats=zxingcpp.BarcodeFormat.QRCode,
        try_invert=False,
        text_mode=zxingcpp.TextMode.Plain,
    )
    return [code.text for code in found]

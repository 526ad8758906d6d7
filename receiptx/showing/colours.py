"""One colour for each field and line class, in pictures and on the review page."""

FIELD_COLOURS = {
    "creditorname": "#d62839",
    "invoicenumber": "#1d64d8",
    "documentdate": "#18893d",
    "grossamount": "#c75b00",
    "netamount": "#8a3ffc",
}
EXTRA_COLOUR = "#56616f"
ITEM_COLOUR = "#00838f"
LINE_COLOURS = {
    "orderheader": "#1d64d8",
    "tableheader": "#8a3ffc",
    "item": "#18893d",
    "surcharge": "#d62839",
    "summary": "#c79100",
}
STATUS_COLOURS = {
    "accept": "#18893d",
    "checked": "#18893d",
    "review": "#9a6700",
    "duplicate": "#6236b8",
    "excluded": "#56616f",
    "error": "#d62839",
}

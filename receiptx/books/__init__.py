"""What the books are: the stored bills, the decisions on them, and the rules that book them.

`ledger.Books` is the way in. The commands that use it are in `receiptx.bookkeeping`.
"""

"""`review`: the page on which a person checks the bills, and the server behind it."""

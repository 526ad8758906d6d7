"""Languages and countries as data. Each document gets its own, so adding one changes no other."""

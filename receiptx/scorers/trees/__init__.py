"""Boosted trees over features of the candidates."""

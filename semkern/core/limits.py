"""Limits that hold for files and for Python's texts alike. Reading them imports no NumPy."""

MAX_CHARACTERS = 10**8  # in one text, cell or line: some thirty times War and Peace

"""The formats of tables, a module each.

Each reader yields a `Header` and then rows that have a cell for each of its columns, all numbered
by their line or row in the file. It takes `names`, the column names that the caller looks for: they
tell the header from a title above it, and the delimiter from other punctuation.
"""

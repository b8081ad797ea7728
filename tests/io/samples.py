"""Small files for the readers' tests."""

import io

import openpyxl
import pytest


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(**columns):
    arrow = pytest.importorskip("pyarrow")
    pytest.importorskip("pyarrow.parquet").write_table(arrow.table(columns), file := io.BytesIO())
    return file.getvalue()


def texts(documents):
    return [document.text for document in documents]


def labels(documents):
    return [document.labels for document in documents]

"""Writes tables so that a spreadsheet opens them correctly, and runs nothing in them."""

import csv
import io
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import xlsxwriter

from reviewagg.reports.tables import Table

_FORMULA = re.compile(r"[\t\r]|\s*[=@+-]")
# Such as -GJkm7nt0, which a spreadsheet cannot run and a program needs whole.
_ID = re.compile(r"\s*[+-][\w.-]*")
_MOST_CHARACTERS = 32_767
_NARROWEST, _WIDEST, _ROWS_MEASURED = 8, 70, 200


def csv_cell(value: object, *, keep_ids: bool = False) -> str:
    """An apostrophe goes before text that would be taken for a formula."""
    if isinstance(value, str):
        is_formula = _FORMULA.match(value) and not (keep_ids and _ID.fullmatch(value))
        return f"'{value}" if is_formula else value
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def as_csv(table: Table) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.columns)
    writer.writerows([csv_cell(_rounded(value)) for value in row] for row in table.rows)
    return text.getvalue().encode("utf-8-sig")


def _rounded(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else round(value, 4)


def as_workbook(tables: Sequence[Table]) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        header = workbook.add_format({"bold": True, "font_color": "white", "bg_color": "#17233c"})
        dated = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        for table in tables:
            sheet = workbook.add_worksheet(table.name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
            for column, name in enumerate(table.columns):
                sheet.set_column(column, column, _width(table, column))
                sheet.write_string(0, column, name, header)
            for row, values in enumerate(table.rows, 1):
                for column, value in enumerate(values):
                    if isinstance(value, datetime):
                        when = value.astimezone(UTC).replace(tzinfo=None)
                        sheet.write_datetime(row, column, when, dated)
                    elif isinstance(value, int | float):
                        sheet.write_number(row, column, _rounded(value))
                    elif value:
                        sheet.write_string(row, column, _as_text(str(value)))
    return file.getvalue()


def _as_text(text: str) -> str:
    # XlsxWriter takes a string between these tags for its own markup, and would not escape it.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"


def _width(table: Table, column: int) -> int:
    lengths = [len(csv_cell(_rounded(row[column]))) for row in table.rows[:_ROWS_MEASURED]]
    return min(_WIDEST, max(_NARROWEST, len(table.columns[column]) + 2, *lengths) + 2)

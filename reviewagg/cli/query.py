"""`sql` and `explain`."""

import csv
import json
import re
import sys
from typing import Annotated

import typer

from reviewagg.cli.common import AsJson, Venue, open_run, print_table, printable

# Not a number or an id such as -GJkm7nt0, which a spreadsheet cannot run and a program needs whole.
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-](?![\w.-]*\Z)")


def sql(
    query: Annotated[str, typer.Argument(help="One SELECT on the analytics views.")],
    as_json: AsJson = False,
) -> None:
    """Query as the read-only analyst. Prints CSV."""
    from reviewagg.store.analyst import ask

    with open_run() as run:
        answer = ask(run.database, query)
    if as_json:
        print("[" + ",\n ".join(answer.json_rows) + "]")
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(answer.columns)
    writer.writerows(map(_csv_cell, row) for row in answer.rows())


def _csv_cell(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def explain(
    venue: Venue, paper: Annotated[str, typer.Argument(help="The paper's id or number.")]
) -> None:
    """Show where each of a paper's results came from."""
    from reviewagg.store import venues, views

    with open_run() as run:
        venues.get(run.database, venue)
        found = views.find_paper(run.database, venue, paper)
        loads, results = views.lineage(run.database, venue, found["paper_id"])
    print(printable(f"{found['paper_id']}: {found['title']}"), "\n\nSource records")
    print_table(loads)
    print("\nResults" if results else "\nThere are no results yet; `reviewagg run` computes them.")
    print_table(results)

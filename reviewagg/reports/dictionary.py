"""The data dictionary: the views' comments as Markdown, with a diagram of how they join."""

from collections.abc import Iterator, Sequence

from reviewagg.records import Column, View

_SHARED = ("venue", "paper_id", "review_id", "run_id", "model_version", "stale")
# A view belongs to the first of these whose key it has.
_PARENTS = {
    "reviews": ("venue", "paper_id", "review_id"),
    "papers": ("venue", "paper_id"),
    "venues": ("venue",),
}
_SHORT_TYPES = {"double precision": "float", "timestamp with time zone": "timestamptz"}
_INTRODUCTION = """\
# Data dictionary

`reviewagg dictionary` makes this page from the comments on the `analytics` views. In the diagram,
an arrow leads from views to the one whose key they carry. `run_id` joins `runs`, and
`model_version` joins `models` where it names one trained model alone.
"""


def dictionary(views: Sequence[View]) -> str:
    shared = {c.name: c for view in views for c in view.columns if c.name in _SHARED}
    lines = [_INTRODUCTION, "```mermaid", *_diagram(views), "```", ""]
    lines += ["## Shared columns", "", *_table([shared[name] for name in _SHARED])]
    for view in views:
        common = ", ".join(f"`{c.name}`" for c in view.columns if c in shared.values())
        lines += [
            "",
            f"## `{view.name}`",
            "",
            view.comment + (common and f" Shared: {common}."),
            "",
        ]
        lines += _table([column for column in view.columns if column not in shared.values()])
    return "\n".join(lines) + "\n"


def _diagram(views: Sequence[View]) -> Iterator[str]:
    groups: dict[str | None, list[str]] = {name: [] for name in (*_PARENTS, None)}
    for view in views:
        if view.name not in _PARENTS:
            names = {column.name for column in view.columns}
            parents = (parent for parent, key in _PARENTS.items() if names.issuperset(key))
            groups[next(parents, None)].append(view.name)
    yield "flowchart BT"
    yield "    " + " --> ".join(
        f'{name}[["{name}<br>{", ".join(key)}"]]' for name, key in _PARENTS.items()
    )
    for parent, children in groups.items():
        box = f'    of_{parent or "none"}["{"<br>".join(children)}"]'
        yield f"{box} --> {parent}" if parent else box


def _table(columns: Sequence[Column]) -> list[str]:
    rows = [f"| `{c.name}` | {_SHORT_TYPES.get(c.type, c.type)} | {c.comment} |" for c in columns]
    return ["| Column | Type | Meaning |", "|---|---|---|", *rows]

"""Rows as aligned text and as HTML. Text from a database never acts as markup or as terminal control."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

_WIDEST_CELL = 100
_HTML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "$": "<span>$</span>"})
_CONTROLS = {code: " " for code in chain(range(32), range(127, 160)) if code != ord("\n")}


def escape(text: object) -> str:
    """Make text safe between HTML tags. A lone dollar sign keeps notebooks from typesetting mathematics."""
    return str(text).translate(_HTML_ESCAPES)


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: str, widest: int = 40) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= widest else f'"{text[: widest - 3]}..."'


def some(items: list[str], limit: int) -> str:
    hidden = len(items) - limit
    return ", ".join(items[:limit]) + (f" and {hidden:,} more" if hidden > 0 else "")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    text = "null" if value is None else printable(str(value)).replace("\n", " ")
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _numeric_columns(count: int, rows: Sequence[Sequence[object]]) -> list[bool]:
    return [any(isinstance(row[i], int | float) for row in rows) for i in range(count)]


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]], width: int | None = None) -> str:
    """Align rows under a header. Middle columns that do not fit in width are left out and counted."""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(header))]
    shown = list(range(len(header)))
    while width and len(shown) > 1 and sum(widths[i] + 2 for i in shown) > width:
        del shown[len(shown) // 2]
    lines.insert(1, ["-" * size for size in widths])
    aligners = [str.rjust if numeric else str.ljust for numeric in _numeric_columns(len(header), rows)]
    text = ["  ".join(aligners[i](line[i], widths[i]) for i in shown).rstrip() for line in lines]
    if len(shown) < len(header):
        text.append(f"and {counted(len(header) - len(shown), 'more column')} in between")
    return "\n".join(text)


def html_table(header: Sequence[str], rows: Sequence[Sequence[object]], caption: str = "") -> str:
    sides = ["right" if numeric else "left" for numeric in _numeric_columns(len(header), rows)]

    def line(tag: str, row: Sequence[object]) -> str:
        cells = (
            f'<{tag} style="text-align:{side};white-space:pre">{escape(_cell(value))}</{tag}>'
            for side, value in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    heading = f"<p>{escape(caption)}</p>" if caption else ""
    return f'<div style="overflow-x:auto">{heading}{table}</div>'

"""Pictures and the page, in a notebook."""

from __future__ import annotations

import html
import sqlite3

from .many_traces import Parameters


class Picture(str):
    """The text of an SVG file, which a notebook draws."""

    def _repr_svg_(self) -> str:
        return str(self)


class Page(str):
    """The text of an HTML file, which a notebook shows in a frame that has no access to the notebook."""

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self)}"></iframe>'


def is_picture(value: object) -> bool:
    return isinstance(value, str) and value.startswith("<svg ")


def show(conn: sqlite3.Connection, sql: str = "SELECT ftrace_page()", parameters: Parameters = ()) -> str:
    """The picture or page that a query returns, as text that shows itself in a notebook."""
    [value, *_] = conn.execute(sql, parameters).fetchone() or [None]
    if is_picture(value):
        return Picture(value)
    if isinstance(value, str) and value.startswith("<!doctype html>"):
        return Page(value)
    raise ValueError("The query's first value is neither a picture, as from ftrace_svg, nor ftrace_page's.")

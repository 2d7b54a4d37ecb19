"""Gives Datasette the extension and shows its pictures, but only where FTRACE_ROOT confines the extension."""

from __future__ import annotations

import base64
import os
import sqlite3

from datasette import hookimpl  # type: ignore
from markupsafe import Markup

from .connection import load
from .notebook import is_picture


@hookimpl  # type: ignore
def prepare_connection(conn: sqlite3.Connection) -> None:
    if os.environ.get("FTRACE_ROOT"):
        load(conn)


@hookimpl  # type: ignore
def render_cell(value: object) -> object:
    if not (os.environ.get("FTRACE_ROOT") and is_picture(value)):
        return None
    # A query can return any text, and an SVG file that is shown as an image cannot run scripts.
    encoded = base64.b64encode(str(value).encode()).decode()
    return Markup(f'<img alt="A picture of the rows" src="data:image/svg+xml;base64,{encoded}">')

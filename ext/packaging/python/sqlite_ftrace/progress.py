"""A progress bar on one line of standard error."""

from __future__ import annotations

import sys

WIDTH = 30


def draw_bar(done: int, total: int, label: str) -> None:
    filled = WIDTH * min(done, total) // max(total, 1)
    draw_line(f"[{'#' * filled:{WIDTH}}] {label}")


def draw_line(text: str) -> None:
    """Replaces the line, and leaves the cursor at its start. An empty text clears it."""
    print(f"\r{text:70}\r", end="", file=sys.stderr, flush=True)

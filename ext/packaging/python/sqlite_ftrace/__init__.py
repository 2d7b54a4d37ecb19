"""Linux kernel traces as SQLite tables."""

from .connection import connect, load, loadable_path
from .many_traces import query_traces
from .notebook import show

__all__ = ["connect", "load", "loadable_path", "query_traces", "show"]

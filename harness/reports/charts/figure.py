"""A figure: one chart, the views that a reader chooses among, and its numbers as a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from harness.reports.tables.model import Table

Spec = dict[str, Any]
Mark = dict[str, Any]
"""One thing drawn. Its `scheme`, and `name` if it has one, are what the page filters by."""


@dataclass(frozen=True)
class View:
    key: str
    """Its name for `--view`."""
    label: str
    marks: Sequence[Mark]
    signals: dict[str, object] = field(default_factory=dict)
    """For the specification's signals. Axes are fixed here, so filtering never moves them."""
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """A chart with its views. The first of `spec`'s data sets takes the marks of one view."""

    spec: Spec
    views: Sequence[View]
    caption: str
    source: str
    table: Table | None = None
    """Its one key column is made by `name_cell`."""
    chooser: str = "View"
    """What the views differ in."""
    first_view: int = 0

"""A topic: a group of tables, their migrations, and the stored files that fill them."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from harness.results.quantities import Quantity
from harness.store.kind import Kind
from harness.store.postgres import topics

if TYPE_CHECKING:
    from harness.store.postgres.database import Database

Row = Mapping[str, object]
Tables = Mapping[str, Sequence[Row]]
"""Rows by table, in an order that the foreign keys allow. The rows of a table share their keys."""


@dataclass(frozen=True)
class Topic:
    name: str
    migrations: tuple[str, ...]
    """SQL; version N is the first N. Once released, one is never edited: append another."""
    kind: Kind[Any] | None = None
    """The files that it copies. Each becomes a document, whose whole text is kept."""
    tables: Callable[[Any], Tables] = lambda _: {}
    """A record's rows, less the column `document`. Each table has a primary key."""
    columns: Callable[[], Mapping[str, Sequence[Quantity]]] = dict
    """The quantities of each table. A column is added for any that the migrations did not make."""
    views: Mapping[str, str] = field(default_factory=dict)
    """The FROM clause of each view, which has all of its columns."""
    decide: "Callable[[Database, str], Tables] | None" = None
    """The rows that follow from all of one machine's documents together."""


def all_topics() -> list[Topic]:
    """The `TOPIC` of each module in `topics`. No migration may refer to another's tables."""
    names = sorted(module.name for module in pkgutil.iter_modules(topics.__path__))
    return [importlib.import_module(f"{topics.__name__}.{name}").TOPIC for name in names]


def picked(record: object, *names: str) -> Row:
    """These attributes, or nulls if there is no record."""
    return {name: record and getattr(record, name) for name in names}

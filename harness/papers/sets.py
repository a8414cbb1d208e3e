"""Our catalogued sets, as the papers' tables name them."""

from functools import cache
from typing import TypeVar

from harness.catalog.families import catalogued
from harness.model.families import parameters_of
from harness.model.parameters import Lwe, Parameters
from harness.model.scheme import Scheme
from harness.papers.tables import Cell
from harness.papers.verdicts import Recomputed

P = TypeVar("P", bound=Parameters)
MESSAGE_SIZES = ("bytes_a_to_b", "bytes_b_to_a")


@cache
def schemes() -> dict[str, Scheme]:
    return {found.scheme.id: found.scheme for found in catalogued()}


def parameters(cell: Cell, model: type[P]) -> P:
    found = parameters_of(schemes()[cell.scheme])
    assert isinstance(found, model)
    return found


def cell_lwe(cell: Cell) -> Lwe:
    found = parameters_of(schemes()[cell.scheme])
    assert found
    assert found.lwe
    return found.lwe


def message_bytes(cell: Cell, known_cause: str | None = None) -> Recomputed:
    sizes = schemes()[cell.scheme].sizes
    assert sizes
    ours = sizes.pk_bytes if cell.quantity == MESSAGE_SIZES[0] else sizes.ct_bytes
    return Recomputed(ours, "the size that the parameters give", known_cause=known_cause)

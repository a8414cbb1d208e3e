"""What a stored record must satisfy beyond its types, so that an edited file misleads no reader."""

from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, core_schema

from harness.model.run import Cycles

MAX_NUMBER = 10**18
"""Far above any time, size or count, and a few of them still add up within 64 bits."""
_UNBOUNDED = ("seed", "parameters", "renyi_divergence")


def validator_of(record: type) -> SchemaValidator:
    return SchemaValidator(_checked(TypeAdapter(record).core_schema))


def _checked(node: Any) -> Any:
    """A copy of a part of pydantic's schema, with our checks on each number, start and `Cycles`."""
    if isinstance(node, list):
        return [_checked(item) for item in node]
    if not isinstance(node, dict) or node.get("name") in _UNBOUNDED:
        return node
    node = {key: _checked(value) for key, value in node.items()}
    if node.get("type") in ("int", "float"):
        node |= {"ge": -MAX_NUMBER, "le": MAX_NUMBER}
    elif node.get("name") == "started":
        node["schema"] = core_schema.no_info_after_validator_function(_in_utc, node["schema"])
    elif node.get("cls") is Cycles:
        ref = node.pop("ref", None)
        return core_schema.no_info_after_validator_function(_possible, node, ref=ref)
    return node


def _in_utc(started: str) -> str:
    """Runs are put in order by this text, so it must be written as we write it."""
    time = datetime.fromisoformat(started)
    if time.utcoffset() or not started.startswith(time.isoformat(timespec="seconds")[:19]):
        raise ValueError("expected a time in UTC, such as 2026-01-31T12:00:00.000+00:00")
    return started


def _possible(cycles: Cycles) -> Cycles:
    if not 0 <= cycles.low <= cycles.median <= cycles.high or min(cycles.ns, cycles.processes) < 0:
        raise ValueError("cycles must not be negative, and must lie within their interval")
    return cycles

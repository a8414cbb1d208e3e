"""Every released field is still there, with its type; and on stored files, with its value."""

import pytest

import harness
from harness.catalog.openssl import find_libssl
from harness.model.errors import MachineError
from tests.dashboards.server import running_server
from tests.released.cases import (
    LIVE,
    SLOW_LIVE,
    STORED,
    assert_released_fields,
    expected,
    output,
)
from tests.support.environment import lacking, program

SLOW = pytest.mark.slow
FIELDS = expected("fields")
PROSE = {"reason", "reasons", "command"}
"""These may be reworded."""


def released_records(name):
    return [dict(zip(FIELDS[name], row, strict=True)) for row in expected(name)["rows"]]


def is_added_since(record):
    """An imported run has gained the sum of its three operations."""
    return record.get("summed") in (True, "true")


def assert_released_values(name, records, read=lambda value, _: value):
    records = [record for record in records if not is_added_since(record)]
    for now, then in zip(records, released_records(name), strict=True):
        found = {field: read(now.get(field), value) for field, value in then.items()}
        for field in PROSE & then.keys():
            assert bool(found.pop(field)) == bool(then.pop(field)), field
        for field, value in then.items():
            assert found[field] == pytest.approx(value), field


def from_csv(cell, like):
    if isinstance(like, bool):
        return {"true": True, "false": False}[cell]
    if isinstance(like, str):
        return cell.removeprefix("'")
    return type(like)(cell) if like is not None else cell or None


@pytest.mark.parametrize("name", STORED)
def test_stored_results_give_the_released_records(folder, name):
    records, rows = (output(folder, name, form) for form in ("json", "csv"))
    assert_released_fields(name, records)
    assert_released_values(name, records)
    assert rows[0].keys() >= FIELDS[name].keys()
    assert_released_values(name, rows, from_csv)


def test_load_gives_the_released_columns_types_and_values(folder):
    frame, released = harness.load(folder / "results"), expected("dtypes")
    assert frame.dtypes.astype(str)[list(released)].to_dict() == released
    frame["started"] = frame["started"].map(lambda time: time.isoformat(timespec="milliseconds"))
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    assert_released_values("table", records)


@pytest.fixture
def service(name, monkeypatch):
    if name == "publish":
        with running_server() as server, server.new_database() as database:
            monkeypatch.setenv("HARNESS_DATABASE", server.address(database))
            yield
        return
    if name == "tls":
        try:
            find_libssl()
        except MachineError as error:
            lacking(str(error))
    if name == "check-constant-time":
        program("objdump")
    yield


@pytest.mark.usefixtures("service")
@pytest.mark.parametrize("name", [*LIVE, *(pytest.param(name, marks=SLOW) for name in SLOW_LIVE)])
@pytest.mark.parametrize("form", ["json", pytest.param("csv", marks=SLOW)])
def test_a_command_gives_the_released_fields(folder, name, form):
    records = output(folder, name, form)
    if form == "json":
        assert_released_fields(name, records)
    else:
        assert records[0].keys() >= FIELDS[name].keys()

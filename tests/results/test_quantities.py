import json
from dataclasses import replace

import pytest

import harness
from harness.model.run import Series
from harness.reports.tables.grid import Shape
from harness.results.groups import results_of
from harness.results.quantities import QUANTITIES, Quantity, Type, records_of
from harness.store import files
from harness.workflows.report import Scope, write_page
from harness.workflows.table import Request, make_table
from tests.support.environment import ROOT
from tests.support.runs import made_up_run, with_cycles

PYTHON_TYPES = {
    Type.COUNT: int,
    Type.REAL: int | float,
    Type.FLAG: bool,
    Type.FLAG_OR_UNKNOWN: bool,
}


def table(store, output_format, **options):
    request = Request(output_format=output_format, **options)
    return make_table(store, request, pytest.fail, width=400).decode()


@pytest.fixture
def _new_quantity():
    def rings(subject):
        return 4321 if subject.entry.status == "ok" else None

    added = Quantity("rings", "rings", Type.COUNT, "implementation", rings, "turns", detailed=True)
    QUANTITIES.append(added)
    yield
    QUANTITIES.remove(added)


@pytest.mark.usefixtures("_new_quantity")
def test_one_entry_puts_a_quantity_in_every_output(tmp_path):
    files.save(tmp_path, made_up_run({"a/ref": 100, "b/ref": "skipped"}))
    assert {r["scheme"]: r["rings"] for r in json.loads(table(tmp_path, "json"))} == {
        "a": 4321,
        "b": None,
    }
    column = harness.load(tmp_path)["rings"]
    assert (column.dtype, column[0]) == ("Int64", 4321)
    assert "rings" in table(tmp_path, "table", details=True)
    shaped = {"shape": Shape(columns=["rings"]), "shaped": True}
    assert json.loads(table(tmp_path, "json", **shaped))[0]["rings"] == 4321
    assert "rings (turns)" in table(tmp_path, "markdown", **shaped)
    assert "rings" in write_page(Scope(tmp_path), None, pytest.fail).read_text().split("<main")[-1]


def test_every_quantity_has_its_own_name_and_the_type_that_it_declares():
    assert len({quantity.name for quantity in QUANTITIES}) == len(QUANTITIES)
    real = files.read_run(ROOT / "tests" / "fixtures" / "run-format-1.json")
    runs = [real, with_cycles(made_up_run({"a/ref": 100}), {"a/ref": 400})]
    for result in (result for run in runs for result in results_of(run)):
        for quantity in QUANTITIES:
            if (value := quantity.value(result)) is not None:
                assert isinstance(value, PYTHON_TYPES.get(quantity.type, str)), quantity.name
                assert quantity.text(result)


def test_a_quantity_of_a_wider_scope_is_the_same_for_every_operation():
    (result,) = results_of(made_up_run({"a/ref": 100}))
    for record in records_of(result):
        assert record == {q.name: q.value(result, record["operation"]) for q in QUANTITIES}


def test_a_timed_row_without_cycles_says_why():
    def reasons(run):
        records = (record for result in results_of(run) for record in records_of(result))
        return {(r["scheme"], r["operation"]): r["cycles_reason"] for r in records}

    old = made_up_run({"a/ref": 100, "b/ref": 200, "c/ref": "failed"})
    new = with_cycles(old, {"a/ref": 400})
    found = reasons(replace(new, series=(*new.series, Series(0, "setup", 5))))
    assert (found["a", "encaps"], found["c", "encaps"]) == (None, None)
    assert found["b", "encaps"] == "never undisturbed"
    assert found["a", "setup"] == "it runs once in a process"
    assert reasons(old)["a", "encaps"] == "its run did not measure cycles"

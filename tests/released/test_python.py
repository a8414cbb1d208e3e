"""The Python names that the released docs or an `__all__` give, and those that old gates import."""

import inspect
import json
import pkgutil
from dataclasses import asdict

import pytest

from harness.build.recipes import recipe_for
from harness.catalog.families import catalogued
from harness.store.campaigns import read_campaigns
from harness.workflows.history import find_steps
from harness.workflows.regress import checkout
from harness.workflows.stored import stored_snapshots
from tests.released.cases import FIXTURES, HERE, expected
from tests.support.environment import ROOT

SIGNATURES = {
    "harness:load": "results='results'",
    "harness.store.campaigns:read_campaigns": "results on_unreadable",
    "harness.workflows.history:History": "",
    "harness.workflows.history:History.add": "self snapshot",
    "harness.workflows.history:History.steps": "self threshold=0.03",
    "harness.workflows.history:find_steps": "snapshots threshold=0.03",
    "harness.workflows.history:Step": "machine scheme backend operation unit ratio median_before"
    " median_after run_before run_after started_before started_after commit_before commit_after"
    " dirty=False changes=()",
    "harness.workflows.stored:stored_snapshots": "store on_unreadable",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_name_keeps_its_signature(name):
    released = SIGNATURES[name].split()
    found = list(inspect.signature(pkgutil.resolve_name(name)).parameters.values())
    kept, added = found[: len(released)], found[len(released) :]
    assert [str(each.replace(annotation=each.empty)) for each in kept] == released
    assert all(each.kind is each.POSITIONAL_OR_KEYWORD for each in kept)
    assert all(each.default is not each.empty for each in added)


def test_steps_are_found_from_python_as_by_the_command(folder):
    steps = find_steps(stored_snapshots(folder / "imported", pytest.fail))
    [row] = expected("history")["rows"]
    released = dict(zip(expected("fields")["history"], row, strict=True))
    [step] = [step for step in steps if step.operation == "keypair"]
    assert {field: getattr(step, field) for field in released} == released


def test_a_campaign_in_format_1_opens_whole():
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[key], then[key]) for key in then)
        return now == (tuple(then) if isinstance(then, list) else then)

    [campaign] = read_campaigns(FIXTURES, pytest.fail)
    stored = json.loads((FIXTURES / "campaign-format-1.failures").read_text())
    assert holds(asdict(campaign), stored)


def test_the_released_gate_can_take_this_package_as_a_side(monkeypatch):
    """The inside_checkout.py in this folder is the released one, unchanged."""
    monkeypatch.setattr(checkout, "_SCRIPT", HERE / "inside_checkout.py")
    assert (ROOT / "harness/catalog/families.py").is_file(), "by this it knows a checkout"
    selectors = ["newhope-usenix/avx2", "my-frodo/ref"]
    listed = checkout.implementations_in(ROOT, selectors, [ROOT / "examples/sets.toml"])
    built = {found.name: found for found in listed if not found.problem}
    assert built.keys() == set(selectors)
    assert built["my-frodo/ref"].scheme.custom
    [ours] = [found for found in catalogued() if found.name == selectors[0]]
    assert built[ours.name].source.recipe == recipe_for(ours)
    assert built[ours.name].cpu_features == ours.cpu_features

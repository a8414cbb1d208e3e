"""What every kind of stored file shares."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import harness as package
from harness.model.campaign import Campaign, Findings
from harness.model.errors import InputError
from harness.model.run import Revision
from harness.model.scheme import Scheme
from harness.store.campaigns import CAMPAIGNS
from harness.store.files import RUNS
from harness.store.kind import Kind
from harness.store.tls import TLS_RUNS
from tests.support.cli import harness
from tests.support.runs import made_up_run, with_cycles
from tests.support.tls import made_up_tls_run

STARTED = "2026-01-01T00:00:00.000+00:00"
RUN, TLS_RUN = made_up_run({"a/ref": 100.0}), made_up_tls_run({})
CAMPAIGN = Campaign(
    *(Scheme("a", "family"), "ref", None, None, "plain", None),
    *(1, "study", "lab", STARTED, Revision("0"), 1, Findings(90, 0, None, None, None, None, 9.5)),
)
every_kind = pytest.mark.parametrize(
    ("kind", "record"),
    [(RUNS, RUN), (TLS_RUNS, TLS_RUN), (CAMPAIGNS, CAMPAIGN)],
    ids=["run", "tls", "campaign"],
)


def read(kind, store):
    problems = []
    return list(kind.read_all(store, problems.append)), problems


@dataclass(frozen=True)
class Note:
    format: int
    id: str
    machine: str
    words: tuple[str, ...]


def test_a_new_kind_is_one_declaration(tmp_path):
    notes = Kind(Note, ".note", 1, limit_bytes=1 << 20, line_by_line=("words",))
    path = notes.save(tmp_path, note := Note(1, "first", "lab", ("one", "two")))
    assert path.read_text().splitlines()[-4:] == ['"one",', '"two"', "]", "}"]
    path.with_name("large.note").write_text(" " * (2 << 20))
    found, (problem,) = read(notes, tmp_path)
    assert (found, "large.note: larger than the limit of 1 MiB" in problem) == ([note], True)


@every_kind
def test_a_label_survives_its_file(kind, record, tmp_path):
    kind.save(tmp_path, odd := replace(record, machine='Zü\xa0"\r\n\0,"cycles":null'))
    assert read(kind, tmp_path) == ([odd], [])


def test_a_name_that_is_not_utf8_does_not_cost_the_run(tmp_path):
    path = RUNS.save(tmp_path, replace(RUN, command=(os.fsdecode(b"Z\xfcrich"),)))
    assert RUNS.read(path).command == ("Z?rich",)


@every_kind
def test_a_linked_folder_is_read_and_a_dead_link_is_named(kind, record, tmp_path):
    store, path = tmp_path / "store", kind.save(tmp_path / "elsewhere", record)
    kind.save(tmp_path / "unrelated", replace(record, machine="other"))
    store.mkdir()
    (store / "lab").symlink_to(path.parent)
    (store / "lab" / "circle").symlink_to(store)
    (store / "up").symlink_to(tmp_path)
    (store / "unmounted").symlink_to(tmp_path / "gone")
    found, (problem,) = read(kind, store)
    assert (found, "unmounted: cannot read it" in problem) == ([record], True)


@every_kind
def test_an_unreadable_folder_is_named(kind, record, tmp_path, monkeypatch):
    def scandir(folder, real=os.scandir):  # root may read any folder
        if Path(folder).name == "private":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    kind.save(tmp_path, record)
    kind.save(tmp_path, replace(record, machine="private"))
    monkeypatch.setattr(os, "scandir", scandir)
    problem = f"{tmp_path / 'private'}: cannot read it: Permission denied"
    assert read(kind, tmp_path) == ([record], [problem])


EDITS = {
    "huge": (r'"(median|effective_samples)":[\d.]+', r'"\1":1e308'),
    "bigint": (r'"(samples|trials)":90', rf'"\1":{10**30}'),
    "date-text": (re.escape(STARTED), "yesterday"),
    "date-local": (re.escape(STARTED), "2026-01-01T09:00:00+09:00"),
    "date-packed": (re.escape(STARTED), "20260101T000000Z"),
}


@every_kind
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_file_is_named_and_the_others_load(kind, record, edit, tmp_path):
    path = kind.save(tmp_path, record)
    path.write_text(re.sub(*EDITS[edit], path.read_text()))
    kind.save(tmp_path, sound := replace(record, id="sound"))
    found, (problem,) = read(kind, tmp_path)
    assert (found, problem.startswith(f"{path}: damaged: ")) == ([sound], True)


def test_edited_runs_spoil_neither_a_table_nor_a_frame(tmp_path):
    text = RUNS.save(tmp_path, RUN).read_text().replace(RUN.id, "later")
    for name, edit in EDITS.items():
        (tmp_path / f"{name}.json").write_text(re.sub(*edit, text))
    (tmp_path / "unmounted").symlink_to(tmp_path / "gone")
    done = harness("table", "--results", tmp_path, "--format", "json")
    assert {row["run"] for row in done.records} == {RUN.id}
    assert all(name in done.stderr for name in (*EDITS, "unmounted"))
    with pytest.warns(UserWarning, match="damaged|unmounted"):
        assert set(package.load(tmp_path)["run"]) == {RUN.id}


@pytest.mark.parametrize("change", [{"low": -1}, {"low": 401}, {"high": 399}, {"ns": -1}])
def test_impossible_cycles_are_refused_in_runs_and_tls_runs(change):
    run = with_cycles(RUN, {"a/ref": 400.0})
    assert RUNS.decode(RUNS.encode(run).decode(), "file") == run
    cycles = replace(run.series[0].cycles, **change)
    case = TLS_RUN.cases[0]
    case = replace(case, handshake=replace(case.handshake, total_cycles=cycles))
    for kind, record in (
        (RUNS, replace(run, series=(replace(run.series[0], cycles=cycles),))),
        (TLS_RUNS, replace(TLS_RUN, cases=(case,))),
    ):
        with pytest.raises(InputError, match="cycles must not be negative"):
            kind.decode(kind.encode(record).decode(), "file")


def test_null_cycles_are_left_out_and_released_nulls_are_kept():
    series = json.loads(RUNS.encode(RUN))["series"][0]
    assert ("cycles" in series, series["estimated_cycles"]) == (False, None)
    assert b"cycles" not in TLS_RUNS.encode(TLS_RUN)


def test_a_single_run_file_is_read_whatever_its_name(tmp_path):
    path = RUNS.write(tmp_path / "run.txt", RUN)
    assert (read(RUNS, path), read(TLS_RUNS, path)) == (([RUN], []), ([], []))

import json
import os
from dataclasses import replace

import pytest

from harness.model.run import Environment, Revision
from harness.store import files, index
from harness.store.files import RUNS, is_sealed
from harness.workflows import stored
from harness.workflows.stored import stored_results, stored_snapshots
from tests.support.runs import made_up_run

DAYS = 25


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """An indexed store, in which a/ref took as many ticks as the day's number."""
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(index, "SETTLED_NS", -(10**9))
    saved = [
        files.save(tmp_path / "store", made_up_run({"a/ref": float(day), "b/ref": 50.0}, day=day))
        for day in range(1, DAYS + 1)
    ]
    latest(saved)
    return saved


def latest(paths):
    problems = []
    (found,) = stored_results(paths[0].parent.parent, problems.append, selectors=["a"])
    return found.series["encaps"].median, problems


def spy(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda path: calls.append(path) or real(path))
    return calls


def test_an_indexed_store_opens_only_the_file_that_it_shows(paths, monkeypatch):
    skimmed, read = spy(monkeypatch, index, "outline_of"), spy(monkeypatch, stored, "read_run")
    assert latest(paths) == (DAYS, [])
    assert (skimmed, read) == ([], paths[-1:])


def test_added_and_deleted_files_count_at_once(paths):
    added = files.save(paths[0].parent.parent, made_up_run({"a/ref": 99.0}, day=28))
    assert latest(paths) == (99, [])
    added.unlink()
    paths[-1].unlink()
    assert latest(paths) == (DAYS - 1, [])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [(b'"entry":0', b'"entry":7', "damaged"), (b'"format": 1', b'"format": 2', "newer harness")],
)
def test_a_superseded_file_spoilt_in_place_is_named_every_time(paths, old, new, said):
    before = paths[3].stat()
    paths[3].write_bytes(paths[3].read_bytes().replace(old, new, 1))
    os.utime(paths[3], ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        median, (problem,) = latest(paths)
        assert median == DAYS
        assert paths[3].name in problem
        assert said in problem


def test_a_file_rewritten_by_another_tool_is_read_as_it_now_is(paths):
    document = json.loads(paths[0].read_text()) | {"started": "2027-01-01T00:00:00.000+00:00"}
    paths[0].write_text(json.dumps(document, indent=2), encoding="utf-16")
    assert latest(paths) == (1, [])
    assert list(stored_snapshots(paths[0].parent, pytest.fail))[-1].points[0].median == 1


def test_a_file_just_written_is_not_remembered(paths, monkeypatch):
    monkeypatch.setattr(index, "SETTLED_NS", 3600 * 10**9)
    latest(paths)
    skimmed = spy(monkeypatch, index, "outline_of")
    latest(paths)
    assert len(skimmed) == DAYS


def test_a_damaged_index_or_an_unusable_cache_costs_only_time(paths, tmp_path, monkeypatch):
    (file,) = (tmp_path / "cache/stores").iterdir()
    sound = file.read_bytes()
    for spoilt in (b"", sound[:-9], sound[:60] + b"????" + sound[64:]):
        file.write_bytes(spoilt)
        assert latest(paths) == (DAYS, [])
    monkeypatch.setenv("HARNESS_CACHE", str(file))
    assert latest(paths) == (DAYS, [])


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_sealed_file_that_will_not_decode_is_named_and_the_one_before_is_shown(paths):
    run = made_up_run({"a/ref": 99.0}, day=28)
    odd = replace(run, entries=(replace(run.entries[0], layout="of a later release"),))
    path = files.save(paths[0].parent.parent, odd)
    median, (problem,) = latest(paths)
    assert (median, path.name in problem) == (DAYS, True)


def test_any_changed_byte_breaks_the_seal():
    data = RUNS.encode(made_up_run({"a/ref": 1.0}))
    assert is_sealed(data)
    for place in range(len(data)):
        assert not is_sealed(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])


def test_snapshots_follow_the_chosen_series_in_time_order(tmp_path):
    environment, revision = Environment(kernel="6.1", microcode="0x2"), Revision("1", "abc", False)
    files.save(tmp_path, made_up_run({"b/ref": "failed", "a/ref": 200.0}, day=3, machine="first"))
    files.save(tmp_path, made_up_run({"b/ref": 1.0}, day=2))
    files.save(tmp_path, made_up_run({"a/ref": 100.0}, environment=environment, revision=revision))
    old, new = stored_snapshots(tmp_path, pytest.fail, selectors=["A"], operations=["exchange"])
    assert (old.machine, old.unit, old.commit) == ("lab", "ticks", "abc")
    assert (old.kernel, old.microcode) == ("6.1", "0x2")
    assert old.points == [("a", "ref", "gcc 12.2.0", "-O3", "exchange", 300, 291, 309, None)]
    assert [point.median for point in new.points] == [600]

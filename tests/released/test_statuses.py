"""What each exit status means. The tests of interruptions hold the commands to 130."""

import pytest

from tests.regress.projects import commit, kem, repository
from tests.support.cli import harness


@pytest.mark.parametrize(
    ("status", "line"),
    [
        (0, "table"),
        (1, "regress --baseline HEAD~1 --threshold 100 --quick"),
        (2, "table no-such-scheme"),
        (2, "table --no-such-option"),
        (4, "check newhope-usenix/ref --no-libraries --cc ./no-such-compiler"),
    ],
)
def test_a_status_keeps_its_meaning(folder, status, line):
    assert harness(*line.split(), cwd=folder, status=None).status == status


def test_a_gate_without_a_baseline_to_compare_is_inconclusive(tmp_path):
    commit(repository(tmp_path), "Begin")
    commit(tmp_path, "Add the KEM", {"acme": kem()})
    assert harness("regress", "--baseline", "HEAD~1", cwd=tmp_path, status=None).status == 3

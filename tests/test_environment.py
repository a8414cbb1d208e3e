"""A hosted runner sets `CI` and has no ../shared; only our own variable makes that a failure."""

import pytest

from tests.support.environment import shared


@pytest.mark.parametrize(
    ("variable", "outcome"), [("CI", pytest.skip), ("HARNESS_TEST_STRICT", pytest.fail)]
)
def test_what_is_absent_fails_only_a_strict_run(monkeypatch, variable, outcome):
    monkeypatch.delenv("HARNESS_TEST_STRICT", raising=False)
    monkeypatch.setenv(variable, "true")
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as caught:
        shared("no-such-file")
    assert caught.type is outcome.Exception

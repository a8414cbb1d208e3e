"""The gate on real builds. Every slowdown is gross, and every threshold wide."""

import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.model.errors import ExitStatus
from harness.reports.verdict.calibration import calibration_document, calibration_records
from harness.workflows.regress.calibrate import calibrate
from harness.workflows.regress.gate import regress
from harness.workflows.selection import Selection
from tests.external.toys import write
from tests.regress.projects import COARSE, SLOW, WORK, commit, kem, state_of
from tests.support.cli import harness
from tests.support.toys import toy


def verdicts(judgement):
    return {(found.quantity, found.operation): found.verdict for found in judgement.findings}


def between(old, new):
    return regress(str(old), str(new), Selection(), COARSE)


def test_a_slow_working_tree_fails_in_every_format_and_is_left_untouched(project, tmp_path):
    write(project, {"acme": kem(SLOW)})
    before, markdown, junit = state_of(project), tmp_path / "v.md", tmp_path / "v.xml"
    found = harness(
        "regress", "--baseline", "main", "--external", "acme", "--threshold", "200", "--quick",
        "--size-threshold", "50%", "--format", "json", "--output", markdown, "--output", junit,
        status=1,
    ).records  # fmt: skip
    assert state_of(project) == before
    by_operation = {record["operation"]: record for record in found}
    keypair = by_operation["keypair"]
    assert (keypair["scheme"], keypair["verdict"]) == ("acme", "regressed")
    assert 3 < keypair["ci_low"] <= keypair["ratio"] <= keypair["ci_high"]
    assert keypair["layout"] == "shuffled"
    assert by_operation["decaps"]["verdict"] == "unchanged"
    assert markdown.read_text().startswith("### Verdict: regressed.")
    assert ElementTree.parse(junit).find(".//testcase[@name='keypair']/failure") is not None


def test_identical_plugins_are_timed_only_if_forced(project):
    write(project, {"acme": kem(extra="/* a comment */")})
    skipped = regress("HEAD", None, Selection(), COARSE)
    assert skipped.status == ExitStatus.DONE
    assert {(f.reason, f.processes) for f in skipped.findings} == {("byte-identical", None)}
    forced = regress("HEAD", None, Selection(), replace(COARSE, force=True))
    assert forced.verdict == "unchanged"
    assert all(found.processes >= 7 for found in forced.findings)


def test_what_vanished_or_broke_fails_and_what_is_new_does_not(project):
    commit(project, "Add more", {name: kem() for name in ("crash", "gone", "typo")})
    shutil.rmtree(project / "gone")
    write(project, {"crash": kem(extra="__builtin_trap();"), "typo": kem(extra="oops")})
    write(project, {"fresh": kem()})
    judgement = regress("HEAD", None, Selection(), COARSE)
    failures = {f.scheme: f.reason for f in judgement.findings if f.verdict == "regressed"}
    assert failures.keys() == {"crash", "gone", "typo"}
    assert "vanished" in failures["gone"]
    assert "does not build" in failures["typo"]
    assert "crashed" in failures["crash"]
    assert [f.gated for f in judgement.findings if f.scheme == "fresh"] == [False]
    assert regress("HEAD", None, Selection(["acme", "FRESH"]), COARSE).status == ExitStatus.DONE


def test_a_broken_baseline_is_no_pass_even_if_nothing_changed(project):
    commit(project, "Break it", {"acme": kem(extra="oops")})
    judgement = regress("HEAD", None, Selection(externals=[Path("acme")]), COARSE)
    assert judgement.status == ExitStatus.INCONCLUSIVE
    assert judgement.findings[0].reason.startswith("the baseline is broken: does not build")


def test_two_directories_are_paired_whatever_their_names(tmp_path):
    write(tmp_path, {"old": kem(SLOW), "new": kem()})
    judgement = regress(
        str(tmp_path / "old"), str(tmp_path / "new"), Selection(), replace(COARSE, size_threshold=1)
    )
    assert (judgement.verdict, judgement.status) == ("improved", ExitStatus.DONE)


@pytest.mark.parametrize(
    ("habit", "quantity"),
    [
        ({"keypair": "sk[0] ^= 1; pk[0] ^= 1;"}, "known_answer"),
        ({"keypair": "sk[32] = 0;", "descriptor": ".sk_bytes = 33"}, "sk_bytes"),
        ({"decaps": "volatile char deep[9000]; deep[0] = 1;"}, "stack_bytes"),
        ({"before": "const char table[9000] = {1};"}, "code_bytes"),
    ],
)
def test_answers_sizes_stack_and_code_are_compared(tmp_path, habit, quantity):
    judgement = between(toy(tmp_path, "old"), toy(tmp_path, "new", **habit))
    assert judgement.status == ExitStatus.FAILED
    others = {(f.quantity, f.verdict) for f in judgement.findings if f.quantity != "time"}
    assert others == {(quantity, "regressed")}


def test_the_component_that_moved_is_named(tmp_path):
    def with_ntt(name, work):
        before = f"""
        static void noise(const void *c, void *s, kem_rng *r) {{ {WORK.format(1)} }}
        static void ntt(const void *c, void *s, kem_rng *r) {{ {WORK.format(work)} }}
        static const kem_component parts[] = {{{{"noise", 8, 0, noise}}, {{"ntt", 8, 0, ntt}}}};"""
        fields = ".components = parts, .component_count = 2"
        return toy(tmp_path, name, before=before, encaps="ntt(0, 0, 0);", descriptor=fields)

    judgement = between(with_ntt("old", 1), with_ntt("new", SLOW))
    encaps = next(found for found in judgement.findings if found.operation == "encaps")
    assert (encaps.verdict, encaps.component, encaps.layout) == ("regressed", "ntt", "fixed")
    assert verdicts(judgement)["time", "noise"] == "unchanged"


def test_calibration_counts_alarms_with_and_without_a_planted_slowdown(project):
    found = calibrate("HEAD", Selection(), COARSE, [0.2, 20.0], gates=2)
    assert [found.count(slowdown) for slowdown in (0, 0.2, 20.0)] == [(0, 2), (0, 2), (2, 2)]
    assert found.smallest_seen == 20.0
    assert 5 < found.tallies[-1].measured_slowdown < 80
    assert calibration_records(found)[0]["false_alarm_rate"] == 0
    assert "Smallest slowdown seen: 2000%" in list(calibration_document(found))[-1]

"""`harness failures` as a user runs it."""

import json
import platform
import signal
import subprocess
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.catalog.families import catalogued
from harness.cli.commands.failures import parse_trials
from harness.model.errors import InputError
from harness.model.scheme import Problem
from harness.reports.failures import summary
from harness.reports.formats import render
from harness.store.campaigns import read_campaigns, read_checkpoint
from harness.store.files import read_runs
from harness.workflows.failures.campaign import fastest
from harness.workflows.selection import Selection, select
from tests.support.cli import COMMAND, harness, records
from tests.support.failures import WEAKENED, implementation, studied
from tests.support.toys import toy

WEAK = ("weak-ringprime-337-gauss", "--params", WEAKENED)
ONE_IN_16 = "if (sk[0] < 16) ss[0] ^= 1;"


def external(path):
    [found] = select(Selection(externals=[path]))
    return found


@pytest.fixture(scope="module")
def weak_campaign(tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    [record] = records("failures", *WEAK, "--trials", "2e3", "--seed", 1, "--results", results)
    return record, results


def test_the_record_has_counts_an_interval_and_the_prediction(weak_campaign):
    record, _ = weak_campaign
    assert (record["method"], record["trials"], record["status"]) == ("plain", 2000, "ok")
    assert 2 ** record["log2_estimate"] == pytest.approx(record["failed_exchanges"] / 2000)
    assert record["log2_low"] < record["log2_estimate"] < record["log2_high"]
    assert record["log2_predicted"] == pytest.approx(-6.69, abs=0.02)
    assert record["wrong_symbols"] > record["failed_exchanges"]
    assert len(set(record["failure_seeds"].split())) == record["failed_exchanges"]


def test_the_campaign_is_stored_apart_from_runs_and_names_no_path_or_host(weak_campaign):
    record, results = weak_campaign
    [file] = [path for path in results.rglob("*") if path.is_file()]
    [campaign] = read_campaigns(results, pytest.fail)
    assert (campaign.id, campaign.seed) == (record["campaign"], 1)
    assert " ".join(campaign.findings.failure_seeds) == record["failure_seeds"]
    assert not list(read_runs(results, pytest.fail))
    for private in (str(results), str(WEAKENED.parent), f'"{platform.node()}"'):
        assert private not in file.read_text()


def test_damaged_and_newer_campaigns_are_named_and_passed_over(weak_campaign, tmp_path):
    text = next(weak_campaign[1].rglob("*.failures")).read_text()
    (tmp_path / "a-cut.failures").write_text(text[:100])
    (tmp_path / "b-newer.failures").write_text(json.dumps({"format": 2}))
    (tmp_path / "c-good.failures").write_text(text)
    (tmp_path / "d-copy.failures").write_text(text)
    complaints = []
    assert len(list(read_campaigns(tmp_path, complaints.append))) == 1
    assert "a-cut.failures: damaged" in complaints[0]
    assert "b-newer.failures: written by a newer harness" in complaints[1]


def test_a_failure_seed_replays_the_failure_and_another_does_not(weak_campaign):
    seed = weak_campaign[0]["failure_seeds"].split()[0]
    [again] = records("failures", *WEAK, "--replay", seed.upper())
    assert again["failed"]
    secrets = [bytes.fromhex(again[party]) for party in ("alice_secret", "bob_secret")]
    differing = sum((a ^ b).bit_count() for a, b in zip(*secrets, strict=True))
    assert differing == again["wrong_symbols"] == len(again["wrong_positions"].split())
    assert "the secrets agree" in harness("failures", *WEAK, "--replay", "0" * 16).stdout


def test_counts_depend_on_the_seed_but_not_on_workers_or_back_end(weak_campaign, tmp_path):
    portable = implementation(f"{WEAK[0]}/ref")
    seeds = [
        " ".join(studied(portable, "plain", 2000, tmp_path, **options).findings.failure_seeds)
        for options in ({"workers": 1}, {"seed": 2})
    ]
    assert seeds[0] == weak_campaign[0]["failure_seeds"] != seeds[1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_with_the_counts_of_an_unbroken_campaign(stop, tmp_path):
    # The toy dawdles only in the first command, which therefore cannot finish.
    dawdle = 'if (getenv("SLOW")) usleep(20000);'
    plugin = toy(tmp_path, "slow", keypair=dawdle, decaps=ONE_IN_16)
    results = tmp_path / "results"
    arguments = ["failures", "--external", plugin, "--trials", "2^16", "--results", results]
    with subprocess.Popen(["env", "SLOW=1", *COMMAND, *arguments]) as process:
        deadline = time.monotonic() + 300
        while not (checkpoint := next(results.glob(".*.unfinished"), None)):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        process.send_signal(stop)
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert not list(read_campaigns(results, pytest.fail))
    partial = read_checkpoint(checkpoint)
    assert 0 < partial.counts.trials < 2**16

    outcome = harness(*arguments)
    assert f"after {partial.counts.trials:,} trials" in outcome.stderr
    [resumed] = read_campaigns(results, pytest.fail)
    unbroken = studied(external(plugin), "plain", 2**16, tmp_path, seed=partial.seed)
    assert resumed.findings == unbroken.findings
    assert not checkpoint.exists()


def test_a_plugin_without_a_hook_is_counted_but_not_tilted(tmp_path):
    found = external(toy(tmp_path, "leaky", decaps=ONE_IN_16))
    counted = studied(found, "plain", 4000, tmp_path).findings
    assert counted.failure_rate.log2_low < -4 < counted.failure_rate.log2_high
    assert (counted.wrong_symbols, counted.verdict) == (None, None)
    assert "do not know its parameters" in studied(found, "tilted", 100, tmp_path).problem.reason


def test_no_seed_is_kept_of_a_plugin_that_draws_its_own_randomness(tmp_path):
    plugin = toy(tmp_path, "own", decaps="return -1;", descriptor=".flags = 0")
    found = studied(external(plugin), "plain", 50, tmp_path).findings
    assert (found.failed_exchanges, found.failure_seeds) == (50, ())
    refusal = harness("failures", "--external", plugin, "--replay", "0" * 16, status=2)
    assert "draws its own randomness" in refusal.stderr


def test_a_crash_costs_only_its_own_row(tmp_path):
    crashing = toy(tmp_path, "crashing", decaps="if (sk[0] == 0) raise(SIGSEGV);")
    plugins = ["--external", crashing, "--external", toy(tmp_path, "sound")]
    crashed, sound = records("failures", *plugins, "--quick", "--results", tmp_path, status=1)
    assert (crashed["status"], crashed["trials"]) == ("failed", None)
    assert "SIGSEGV" in crashed["reason"]
    assert (sound["failed_exchanges"], sound["log2_estimate"]) == (0, None)
    assert 2 ** sound["log2_high"] == pytest.approx(3.0e-4, rel=0.01)


def test_no_failures_are_worded_as_a_bound(tmp_path):
    row = studied(external(toy(tmp_path, "sound")), "plain", 10**4, tmp_path)
    assert "0 failures in 10,000 trials (95% upper bound 3.0e-04)" in render(
        "table", [], summary([row]), 100
    )


def test_code_that_fails_more_than_its_model_is_called_out(tmp_path):
    params = tmp_path / "sets.toml"
    params.write_text('[[set]]\nid = "small"\nfamily = "bcns"\nn = 8\n')
    sizes = ".pk_bytes = 32, .ct_bytes = 33, .ss_bytes = 1"
    code = "memset(ss, 0, 1); return 0;"
    plugin = toy(
        tmp_path,
        "small",
        before=f"static int up(const void *c, uint8_t *ct, uint8_t *ss) {{ {code} }}"
        "static int down(const void *c, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {"
        " ss[0] = sk[0] < 16; return 0; }",
        descriptor=f"{sizes}, .encaps = (void *)up, .decaps = down",
    )
    arguments = ["small/toy", "--params", params, "--external", plugin, "--results", tmp_path]
    assert "DISAGREE" in harness("failures", *arguments, "--quick", status=1).stdout


def test_too_few_effective_samples_give_no_estimate(tmp_path):
    arguments = ["--method", "tilted", "--trials", 100, "--seed", 1, "--results", tmp_path]
    outcome = harness("failures", *WEAK, *arguments, "--format", "json", status=3)
    [record] = outcome.records
    assert record["log2_estimate"] is record["log2_low"] is record["log2_high"] is None
    assert 0 < record["effective_samples"] < 50
    assert "raise --trials" in outcome.stderr


def test_round5_says_why_it_cannot_be_tilted(tmp_path):
    arguments = ["--params", WEAKENED, "--method", "tilted", "--results", tmp_path]
    [record] = records("failures", "weak-round5-t32", *arguments)
    assert (record["status"], record["log2_estimate"]) == ("skipped", None)
    assert "come from rounding" in record["reason"]


def test_a_scheme_stands_for_its_fastest_runnable_back_end():
    ref, avx2 = [
        replace(found, cpu_features=("sse2",) * rank, problem=None)
        for rank, found in enumerate(i for i in catalogued() if i.scheme.id == "bcns")
    ][:2]
    unfit = replace(avx2, problem=Problem("skipped", "not for this set"))
    assert fastest([avx2, ref], ["bcns"]) == [avx2 if platform.machine() == "x86_64" else ref]
    assert fastest([ref, unfit], ["bcns"]) == [ref]
    assert fastest([ref, avx2], ["bcns/*"]) == [ref, avx2]


@pytest.mark.parametrize(
    "text", ["1e6", "1E6", " 10^6", "10**6", "1,000,000", "1_000_000", "0.1e7"]
)
def test_trials_are_read_as_people_type_them(text):
    assert parse_trials(text) == 10**6


@pytest.mark.parametrize("text", ["", "0", "-5", "1.5", "1.25e1", "1e16", "2^99", "1,5", "nan"])
def test_bad_trials_are_refused(text):
    with pytest.raises(InputError, match="--trials takes"):
        parse_trials(text)


@given(st.text("0123456789e^*+-., _"))
def test_any_trials_give_a_count_or_a_message(text):
    try:
        count = parse_trials(text)
    except InputError:
        return
    assert 1 <= count <= 10**15


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bcns", "--replay", "12"], "16 hexadecimal digits"),
        (["newhope", "--replay", "0" * 16], "takes one implementation"),
        (["bcns", "--replay", "0" * 16, "--trials", "5"], "drop --trials"),
    ],
)
def test_bad_replays_are_refused(arguments, message):
    assert message in harness("failures", *arguments, status=2).stderr

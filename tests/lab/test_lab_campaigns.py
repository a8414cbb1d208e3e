"""`harness failures` over a lab, and `--scheduler` on a cluster that somebody else started."""

import json
import sys

import pytest

from harness.lab.settings import Credentials
from harness.store.campaigns import read_campaigns, read_checkpoint
from harness.store.files import read_runs
from harness.system.machine import default_label
from tests.lab.network import kill
from tests.support.environment import ROOT

pytestmark = pytest.mark.slow

WEAK = """
[[set]]
id = "weak"
family = "newhope"
noise = "cbd:52"

[[set]]
id = "tiny"
family = "frodo"
n = 32
q = 256
bits_per_coefficient = 1
noise = "table:88,61,20,3"
"""
TRIALS = 8000
# Two workers on one machine, as Slurm would start them. They end with this process.
CLUSTER = """
import time
from distributed import LocalCluster
with LocalCluster(
    n_workers=2, threads_per_worker=1, processes=False, host="127.0.0.1", protocol="tls",
    scheduler_port=8786, dashboard_address="127.0.0.1:0", worker_dashboard_address="127.0.0.1:0",
):
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    params = tmp_path_factory.mktemp("params") / "weak.toml"
    params.write_text(WEAK)
    return ["failures", "--params", params, "--seed", 7, "--no-libraries"]


def findings(results):
    [found] = read_campaigns(results, pytest.fail)
    return found.findings


def counted(results):
    checkpoints = [read_checkpoint(path) for path in results.glob(".*.unfinished")]
    return sum(checkpoint.counts.trials for checkpoint in checkpoints)


def test_counts_are_the_same_on_one_worker_resumed_and_on_three_with_one_killed(
    network, campaign, tmp_path
):
    alpha, beta, _ = network.hosts
    here, one, three = (tmp_path / name for name in ("here", "one", "three"))
    plain = [*campaign, "weak/ref", "--trials", TRIALS]
    network.harness(*plain, "--results", here)
    assert findings(here).trials == TRIALS
    assert len(findings(here).failure_seeds) > 10

    alone = [*plain, "--results", one, "--lab", network.lab_file(tmp_path / "one.toml", [alpha])]
    command = network.start(*alone, "--workers", 1)
    command.wait_for(lambda: counted(one) and alpha.catch_runner())
    kill(alpha.guests())
    assert "no machine is left" in command.finish(status=4).stderr
    assert 0 < (before := counted(one)) < TRIALS
    assert f"after {before:,} trials" in network.harness(*alone, "--resume").stderr
    assert findings(one) == findings(here)

    # The others get no shard done until beta is in the middle of one.
    with network.timing_on(set(network.hosts) - {beta}):
        lab = network.lab_file(tmp_path / "three.toml")
        command = network.start(*plain, "--results", three, "--lab", lab)
        command.wait_for(beta.catch_runner)
        kill(beta.guests())
        command.wait_for(lambda: "beta (beta) takes no part" in command.stderr)
    command.finish()
    assert findings(three) == findings(here)
    [stored] = read_campaigns(three, pytest.fail)
    assert (stored.machine, stored.compiler) == ("cluster", None)
    assert not [process for host in network.hosts for process in host.guests()]


def test_an_existing_cluster_serves_those_with_its_certificate(network, campaign, tmp_path):
    def settings(folder):
        folder.mkdir()
        security = Credentials.fresh().security(folder)
        pair = {"cert": security.tls_client_cert, "key": security.tls_client_key}
        roles = dict.fromkeys(("client", "scheduler", "worker"), pair)
        tls = {"ca-file": str(tmp_path / "ours/certificate.pem"), **roles}
        (folder / "dask.json").write_text(json.dumps({"distributed": {"comm": {"tls": tls}}}))
        return {"DASK_CONFIG": str(folder), "PYTHONPATH": str(ROOT)}

    ours, strangers = settings(tmp_path / "ours"), settings(tmp_path / "strangers")
    cluster = network.start("-c", CLUSTER, program=[sys.executable], env=ours)
    cluster.wait_for(lambda: len(network.controller.listening()) == 6)
    address, results = ["--scheduler", "127.0.0.1:8786"], tmp_path / "results"

    run = ["run", "newhope-usenix/ref", "--quick", "--no-libraries", "--results", results, *address]
    refused = network.harness(*run, "--lab-timeout", 5, env=strangers, status=4)
    assert "cannot connect to the scheduler tls://127.0.0.1:8786" in refused.stderr
    network.harness(*run, env=ours)
    assert [found.machine for found in read_runs(results, pytest.fail)] == [default_label()]

    tilted = [*campaign, "tiny/ref", "--method", "tilted", "--trials", 3500]
    network.harness(*tilted, "--results", results, *address, env=ours)
    network.harness(*tilted, "--results", tmp_path / "here")
    assert findings(results) == findings(tmp_path / "here")
    assert findings(results).failed_exchanges

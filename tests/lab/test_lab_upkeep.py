"""`harness lab setup` and `harness lab check`, on hosts that reach no package registry."""

import os
import re
import shutil
import subprocess

import pytest

from tests.lab.network import make_key
from tests.released.cases import assert_released_fields
from tests.support.environment import ROOT

pytestmark = pytest.mark.slow


def changed_checkout(folder):
    """The same version number, and one more comment in a C source."""
    for name in ("harness", "schemes"):
        shutil.copytree(ROOT / name, folder / name)
    # Two large packages that no run needs are left out, to save the time of installing them.
    project = re.sub(r' *"(pandas|pyarrow)>=.*\n', "", (ROOT / "pyproject.toml").read_text())
    (folder / "pyproject.toml").write_text(project)
    with (folder / "schemes/include/kem.h").open("a") as header:
        header.write("/* a local change */\n")
    return folder


def failures_of(outcome):
    return {r["machine"]: r["detail"] for r in outcome.records if r["status"] == "failed"}


def test_check_tells_what_is_wrong_with_which_machine(network, tmp_path):
    alpha, beta, gamma = network.hosts
    changed = network.python_for(changed_checkout(tmp_path / "changed"))
    lab = network.lab_file(
        tmp_path / "lab.toml",
        [alpha, alpha, alpha, alpha, beta, gamma],
        [
            {"label": "sound"},
            {"label": "compiler", "compilers": ["cc", f"cc; touch {tmp_path}/ran"]},
            {"label": "core", "cores": [os.cpu_count() + 5]},
            {"label": "python", "python": f"python3; touch {tmp_path}/ran"},
            {"label": "changed", "python": str(changed)},
            {"label": "impostor"},
        ],
    )
    known = network.known_hosts.read_text()
    network.known_hosts.write_text(known.replace(gamma.public_key, make_key(tmp_path / "other")))
    try:
        outcome = network.harness("lab", "check", lab, "--format", "json", status=4)
    finally:
        network.known_hosts.write_text(known)
    expected = {
        "compiler": "the compiler 'cc; touch",
        "core": f"no core {os.cpu_count() + 5}",
        "python": "not found",
        "changed": "version mismatch: harness",
        "impostor": "host key is unknown or has changed",
    }
    assert_released_fields("doctor", outcome.records)
    found = failures_of(outcome)
    assert found.keys() == expected.keys()
    for label, text in expected.items():
        assert text in found[label]
    sound = {r["item"] for r in outcome.records if r["machine"] == "sound"}
    assert sound >= {"harness", "compiler", "clock", "noise"}
    assert not (tmp_path / "ran").exists()


def test_setup_installs_a_changed_checkout_offline_and_an_installed_copy_passes_itself_on(
    network, tmp_path
):
    alpha = network.hosts[0]
    checkout, directory = changed_checkout(tmp_path / "changed"), tmp_path / "it's $HOME"
    lab = network.lab_file(tmp_path / "lab.toml", [alpha], [{"directory": str(directory)}])
    setup = ["lab", "setup", "--lab", lab, "--offline"]
    assert "is now installed" in network.harness(*setup, cwd=checkout).stdout
    [site] = directory.glob("venv-*/lib/*/site-packages")
    header = site / "harness/schemes/include/kem.h"
    assert header.read_text().endswith("/* a local change */\n")

    # That installation, made from a wheel, now serves as the controller.
    controller = tmp_path / "controller"
    shutil.copytree(site.parents[2], controller, symlinks=True, copy_function=os.link)
    header.unlink()
    installed = {"program": [controller / "bin/python", "-P", "-m", "harness"]}
    outcome = network.harness(*setup, **installed)
    assert "is now installed" in outcome.stdout
    assert "what it needs" not in outcome.stderr, "a change of code sends the harness alone"
    assert header.read_text().endswith("/* a local change */\n")
    assert "was already installed" in network.harness(*setup, cwd=checkout).stdout

    assert subprocess.run([site.parents[2] / "bin/ninja", "--version"]).returncode == 0
    run = ["run", "newhope-usenix/ref", "--quick", "--no-libraries", "--format", "json"]
    records = network.harness(*run, "--lab", lab, "--results", tmp_path / "r", cwd=checkout).records
    assert {(record["machine"], record["status"]) for record in records} == {("alpha", "ok")}
    shutil.rmtree(controller)
    shutil.rmtree(directory)

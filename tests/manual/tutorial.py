"""Runs the commands of docs/tutorial.md. As a script, it renews the page's outputs and picture.

Usage: make tutorial

In a `console` block each `$` line is a command, and what follows is its standard output. `[…]` as a
paragraph shortens that output: as many paragraphs are kept on each side of it as are there now.
In an `sh` block each line is a command whose output is not shown. A `toml` block is the lab file.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

from selenium.webdriver.support.ui import WebDriverWait

from harness.system.files import cache_directory
from tests.lab.network import Network
from tests.support.browser import chromium
from tests.support.environment import ROOT

PAGE = ROOT / "docs/tutorial.md"
PICTURE = ROOT / "docs/report.png"
BLOCK = re.compile(r"^```(console|sh|toml)\n(.*?)^```$", re.M | re.S)
CUT = "[…]"
STATUS = "echo $?"


def steps(kind, text):
    """Each command, with the output that the page shows for it."""
    if kind == "sh":
        return [(line, None) for line in re.findall(r"(?:.*\\\n)*.+", text)]
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def shortened(output, like):
    parts, shown = (text.rstrip("\n").split("\n\n") for text in (output, like))
    if CUT not in shown:
        return output
    before, after = shown.index(CUT), shown[::-1].index(CUT)
    return "\n\n".join([*parts[:before], CUT, *parts[len(parts) - after :]]) + "\n"


class Terminal:
    """A reader's shell, in an empty folder, on a network of only the lab's machines."""

    def __init__(self, network, folder):
        self._network, self.folder, self._status = network, folder, 0
        self.transcript = []
        """Each command whose output the page shows, with that output and the real one."""

    def follow(self, kind, text):
        """Does what one block says, and gives the block as it would read now."""
        if kind == "toml":
            tables = tomllib.loads(text)["machine"]
            self._network.lab_file(self.folder / "lab.toml", changes=tables)
            return text
        found = [(line, shown, self._enter(line)) for line, shown in steps(kind, text)]
        if kind == "sh":
            return text
        self.transcript += found
        return "".join(f"$ {line}\n{shortened(real, shown)}" for line, shown, real in found)

    def _enter(self, command):
        """Only a command whose status the page goes on to show may fail."""
        assert not self._status or command == STATUS, self._log
        harness = f'harness() {{ {shlex.quote(sys.executable)} -m harness "$@"; }}'
        names = {f"GIT_{role}_NAME": "Reader" for role in ("AUTHOR", "COMMITTER")}
        settings = {"PYTHONPATH": str(ROOT), "COLUMNS": "100", "EMAIL": "reader@example.invalid"}
        script = f"{harness}; (exit {self._status}); {command}"
        done = subprocess.run(
            [*self._network.controller.enter, "bash", "-c", script],
            cwd=self.folder,
            env={**os.environ, **names, **settings, "GIT_CONFIG_GLOBAL": os.devnull},
            capture_output=True,
            text=True,
            timeout=900,
        )
        self._status, self._log = done.returncode, f"{command}\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, self._log
        return done.stdout

    def close(self):
        assert not self._status, self._log


@contextmanager
def terminal(page):
    [lab] = (tomllib.loads(text) for kind, text in BLOCK.findall(page) if kind == "toml")
    # A short path, since ssh's control sockets go under it.
    with tempfile.TemporaryDirectory(prefix="lab-") as scratch, Network() as network:
        network.build(Path(scratch), [*(table["address"] for table in lab["machine"]), "spare"])
        for host in network.hosts:  # they are one machine, so they must take turns
            host.cache.symlink_to(cache_directory())
            host.lock.symlink_to(Path(scratch, "lock"))
        Path(scratch, "lock").touch()
        Path(scratch, "tutorial").mkdir()
        opened = Terminal(network, Path(scratch, "tutorial"))
        yield opened
        opened.close()


def followed(page, picture):
    """The page with today's outputs, and the transcript. It also photographs the report."""
    before, mention, after = page.partition(f"]({PICTURE.name})")
    with terminal(page) as shell:

        def renewed(block):
            return f"```{block[1]}\n{shell.follow(*block.groups())}```"

        before = BLOCK.sub(renewed, before)
        photograph(shell.folder / "results/report.html", picture)
        return before + mention + BLOCK.sub(renewed, after), shell.transcript


def photograph(report, picture):
    with chromium() as driver:
        screen = {"width": 1100, "height": 1030, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        driver.get(report.as_uri())
        drawn = "return !!document.querySelector('#tradeoff figure[aria-busy=false] svg')"
        WebDriverWait(driver, 120).until(lambda _: driver.execute_script(drawn))
        picture.write_bytes(driver.get_screenshot_as_png())


if __name__ == "__main__":
    PAGE.write_text(followed(PAGE.read_text(), PICTURE)[0])

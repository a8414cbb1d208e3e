"""Headless Chromium, which keeps its logs and asks the network for nothing."""

import os

from selenium import webdriver

from tests.support.environment import program

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage"
)


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in _FLAGS.split():
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))

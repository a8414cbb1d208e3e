"""Every released argument and option is still there, and takes what it took."""

import pytest

from tests.released.cases import expected
from tests.released.options import accepts, commands, parameters, traits

RELEASED = expected("options")


@pytest.fixture(scope="module")
def today():
    return commands()


@pytest.mark.parametrize("name", RELEASED)
def test_a_command_keeps_its_options(today, name):
    command = today[name]
    found = parameters(command)
    assert not RELEASED[name].keys() - found.keys()
    for spelling, released in RELEASED[name].items():
        accepted = [value for value in released["accepts"] if accepts(command, spelling, value)]
        assert {**traits(found[spelling]), "accepts": accepted} == released, spelling
    assert not [key for key in found.keys() - RELEASED[name].keys() if found[key].required]


def test_help_keeps_its_short_form(today):
    assert {"-h", "--help"} <= set(today["harness"].context_settings["help_option_names"])

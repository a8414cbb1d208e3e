"""Runs failure studies inside the test's process, which spares each the command's start-up."""

from harness.catalog.families import catalogued, custom
from harness.model.selectors import choose, names_of
from harness.workflows.failures.campaign import Plan, failures, fastest
from tests.support.environment import ROOT

WEAKENED = ROOT / "examples" / "weakened.toml"


def implementation(selector, pool=None):
    pool = pool or [*catalogued(), *custom([WEAKENED], ())]
    matching = choose([selector], pool, lambda found: names_of(found.scheme, found.backend))
    [found] = fastest(matching, [selector])
    return found


def studied(found, method, trials, results, **options):
    [row] = failures([found], Plan(method, trials, results, **{"seed": 1, **options}))
    return row

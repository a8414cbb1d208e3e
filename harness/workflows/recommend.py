"""`harness recommend`: stored results against a policy."""

from collections.abc import Callable, Sequence
from pathlib import Path

from harness.model.errors import InputError
from harness.model.policy import Policy
from harness.results.recommend import Advice, advise
from harness.workflows.stored import stored_results
from harness.workflows.tls.costs import tls_cost_model
from harness.workflows.tls.stored import stored_tls_results


def recommend(
    store: Path,
    policy: Policy,
    on_unreadable: Callable[[str], None],
    *,
    selectors: Sequence[str] = (),
    machines: Sequence[str] = (),
    run_ids: Sequence[str] = (),
    tls: bool = True,
) -> list[Advice]:
    """One ranking for each group of the latest results; with `tls`, of handshakes if it can."""
    results = stored_results(
        store, on_unreadable, selectors=selectors, machines=machines, run_ids=run_ids, latest=True
    )
    if not results:
        raise InputError(f"{store} holds no readable run; `harness run --all` makes one")
    handshakes = stored_tls_results(store, on_unreadable) if tls else []
    return advise(results, policy, tls_cost_model(handshakes))

"""Plain campaigns, and the checkpoints from which the same command resumes any campaign."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.measure.kem import Kem
from harness.measure.study import count_failures
from harness.measure.study_shards import Ledger, T, Workforce
from harness.model.campaign import Checkpoint, Counts
from harness.model.progress import Progress
from harness.store.campaigns import save_checkpoint

CHECKPOINT_SECONDS = 1


@contextmanager
def checkpointed(
    start: T, trials: int, path: Path, checkpoint_of: Callable[[T], Checkpoint], progress: Progress
) -> Iterator[Ledger[T]]:
    """However this ends, `path` holds the trials done; after a kill, all but the latest."""
    saved = time.monotonic()

    def on_growth(total: T, added: int) -> None:
        nonlocal saved
        progress.advance(added)
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            save_checkpoint(path, checkpoint_of(total))
            saved = time.monotonic()

    progress.advance(start.trials)
    ledger = Ledger(start, trials, on_growth)
    try:
        yield ledger
    finally:
        save_checkpoint(path, checkpoint_of(ledger.total))


def count_plain(
    crew: Workforce, start: Checkpoint, trials: int, checkpoint: Path, progress: Progress
) -> Counts:
    with checkpointed(
        start.counts, trials, checkpoint, lambda total: replace(start, counts=total), progress
    ) as ledger:
        return crew.work_off(ledger, partial(_run_shard, start.seed))


def _run_shard(seed: int, kem: Kem, shard: range) -> Counts:
    return count_failures(kem, seed, shard)

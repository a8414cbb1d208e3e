"""Keeps a campaign's total on disk, so that the same command can resume it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.measure.study_shards import Ledger, T
from harness.model.campaign import Checkpoint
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

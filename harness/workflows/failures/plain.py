"""Plain campaigns: ordinary exchanges, counted, with checkpoints from which to resume."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.measure.kem import Kem
from harness.measure.study import count_failures
from harness.measure.study_shards import Workforce
from harness.model.campaign import Checkpoint, Counts
from harness.model.progress import Progress
from harness.workflows.failures.checkpoints import checkpointed


def count_plain(
    crew: Workforce, start: Checkpoint, trials: int, checkpoint: Path, progress: Progress
) -> Counts:
    with checkpointed(
        start.counts, trials, checkpoint, lambda total: replace(start, counts=total), progress
    ) as ledger:
        return crew.work_off(ledger, partial(_run_shard, start.seed))


def _run_shard(seed: int, kem: Kem, shard: range) -> Counts:
    return count_failures(kem, seed, shard)

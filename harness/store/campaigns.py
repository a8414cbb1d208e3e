"""Failure campaigns: one immutable file for each, beside the runs, and unfinished ones' state."""

from contextlib import suppress
from pathlib import Path

from harness.model.campaign import FORMAT, Campaign, Checkpoint
from harness.model.errors import InputError
from harness.store.kind import Kind

CAMPAIGNS = Kind(Campaign, ".failures", FORMAT, limit_bytes=16 << 20)
CHECKPOINTS = Kind(Checkpoint, ".unfinished", FORMAT, limit_bytes=16 << 20)
read_campaigns, save_checkpoint = CAMPAIGNS.read_all, CHECKPOINTS.write


def save_campaign(results: Path, campaign: Campaign) -> Path:
    path = CAMPAIGNS.path_of(results, campaign)
    # A resumed command meets again the campaigns that it had finished.
    return path if path.exists() else CAMPAIGNS.write(path, campaign)


def checkpoint_path(results: Path, key: str) -> Path:
    return results / f".{key}{CHECKPOINTS.suffix}"


def read_checkpoint(path: Path) -> Checkpoint | None:
    """None if there is none or it is damaged: the trials can always be run again."""
    with suppress(InputError):
        return CHECKPOINTS.read(path)
    return None

"""Exit statuses, and the errors that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import pandas as pd


class ExitStatus(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    ENVIRONMENT = 4
    INTERRUPTED = 130


class HarnessError(Exception):
    """The message names the place, the cause and the remedy."""

    status = ExitStatus.FAILED
    frame: "pd.DataFrame | None" = None
    """What `harness.run` had measured all the same."""


class InputError(HarnessError):
    """Bad arguments or a bad file."""

    status = ExitStatus.BAD_INPUT


class MachineError(HarnessError):
    """The environment lacks something or failed: a compiler, a host, the disk."""

    status = ExitStatus.ENVIRONMENT

    @classmethod
    def of(cls, error: OSError) -> Self:
        return cls(f"{error.filename or 'input or output'}: {error.strerror or error}")


def nearest(name: str, known: Iterable[str]) -> str:
    """A clause that suggests the closest known names, or nothing if there are none."""
    names = sorted(set(known))
    close = difflib.get_close_matches(name, names, n=3, cutoff=0.5)
    close = close or difflib.get_close_matches(name, names, n=3, cutoff=0)
    return f"; nearest: {', '.join(close)}" if close else ""

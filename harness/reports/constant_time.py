"""Forwards to `harness.results.constant_time`."""

from harness.results.constant_time import by_status, failures, methods, tally, verdict

__all__ = ["by_status", "failures", "methods", "tally", "verdict"]

"""Forwards to `harness.results`."""

from harness.results.result import MAIN_OPERATIONS, Result

__all__ = ["MAIN_OPERATIONS", "Result"]

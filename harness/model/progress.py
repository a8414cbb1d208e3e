"""How long-running work reports to whoever is watching."""


class Progress:
    """The base class ignores everything; the command line draws a bar."""

    def stage(self, title: str, total: float) -> None:
        """Starts a stage of `total` units of work."""

    def advance(self, amount: float = 1) -> None:
        """May be called from any thread."""

    def note(self, message: str) -> None:
        """A line for the user that is not part of the result."""

    def warn(self, message: str) -> None:
        self.note(f"warning: {message}")


SILENT = Progress()

"""`harness publish`: copies into PostgreSQL whatever it lacks of the store."""

from collections.abc import Callable
from pathlib import Path

from harness.model.errors import MachineError
from harness.reports.transfers import Published
from harness.store.files import run_files
from harness.workflows.history import find_steps


def publish(results: Path, connection_string: str | None) -> list[Published]:
    """One outcome for each stored file. A file that fails does not stop the others."""
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise MachineError(
            "publishing needs psycopg, which is optional; pip install 'lattice-harness[postgres]',"
            " or '.[postgres]' in a checkout"
        ) from None
    from harness.store.postgres.address import parse_address
    from harness.store.postgres.database import RejectedError, open_database
    from harness.store.postgres.topic import all_topics
    from harness.store.postgres.topics.steps import refresh_steps

    run_files(results)  # refuses a mistyped folder before anything is made in the database
    outcomes: list[Published] = []

    def on_unreadable(topic: str) -> Callable[[str], None]:
        return lambda reason: outcomes.append(Published(topic, None, None, "failed", reason))

    with open_database(parse_address(connection_string), all_topics()) as database:
        for topic in database.topics:
            held = database.held(topic)
            for document in topic.read(results, on_unreadable(topic.name)) if topic.read else ():
                name = document.machine, document.id
                try:
                    added = name not in held and database.add(topic, document)
                except RejectedError as error:
                    reason = f"{document.id} of {document.machine}: {error}"
                    outcomes.append(Published(topic.name, *name, "failed", reason))
                else:
                    outcomes.append(Published(topic.name, *name, "added" if added else "present"))
        refresh_steps(database, find_steps)
    return outcomes

"""A database is stored data: every later release must open it."""

import hashlib
from dataclasses import dataclass, replace

import pytest

from harness.model.errors import MachineError
from harness.store.files import save
from harness.store.kind import Kind
from harness.store.postgres.address import parse_address
from harness.store.postgres.database import open_database
from harness.store.postgres.migrations import CORE
from harness.store.postgres.topic import Topic, all_topics
from harness.workflows.publish import publish
from tests.support.runs import made_up_run

RELEASED = {
    ("core", 1): "95bef2dddcebeb75",
    ("campaigns", 1): "2e267dbb64b91981",
    ("runs", 1): "f924f41f0c95d3d8",
    ("runs", 2): "50761148d7bcfc53",
    ("steps", 1): "7c09a5596dd0220b",
    ("tls", 1): "5ec21a559b112ddd",
}
"""Add a migration's digest when it is released. Never change one."""


@dataclass(frozen=True)
class Note:
    machine: str
    id: str
    pages: int


NOTES = Topic(
    "notes",
    ("CREATE TABLE notes (document bigint REFERENCES documents, words text)",),
    Kind(Note, ".note", 1, limit_bytes=100),
    lambda note: {"notes": [{"words": "kept"}]},
)
NOTE = Note("lab", "1", 7)
PAGES = """
    ALTER TABLE notes ADD pages integer;
    UPDATE notes SET pages = (text::jsonb ->> 'pages')::integer
    FROM documents WHERE documents.document = notes.document
"""


def longer(topic, *migrations):
    return replace(topic, migrations=(*topic.migrations, *migrations))


@pytest.fixture
def opened(server, database):
    return lambda *topics: open_database(parse_address(server.address(database)), topics)


def test_released_migrations_are_never_edited():
    digests = {
        (topic.name, number): hashlib.sha256(text.encode()).hexdigest()[:16]
        for topic in (CORE, *all_topics())
        for number, text in enumerate(topic.migrations, 1)
    }
    assert {key: digests.get(key) for key in RELEASED} == RELEASED


@pytest.mark.slow
def test_every_earlier_version_is_brought_up_to_date(server, tmp_path):
    save(tmp_path, made_up_run({"a/ref": 100}))
    topics = all_topics()
    for count in range(max(len(topic.migrations) for topic in topics) + 1):
        older = [Topic(topic.name, topic.migrations[:count]) for topic in topics]
        with server.new_database() as database:
            address = server.address(database)
            with open_database(parse_address(address), older):
                pass
            assert [outcome.status for outcome in publish(tmp_path, address)] == ["added"]


@pytest.mark.slow
def test_a_migration_keeps_the_rows_and_grafana_can_read_the_result(server, database, opened):
    with opened(NOTES) as old:
        old.add(NOTES, NOTE)
    with opened(longer(NOTES, PAGES)), server.connect(database, "grafana") as reader:
        assert reader.execute("SELECT words, pages FROM harness.notes").fetchall() == [("kept", 7)]


@pytest.mark.slow
def test_a_migration_that_fails_undoes_those_before_it(opened):
    with opened(NOTES):
        pass
    with pytest.raises(MachineError, match="by zero"), opened(longer(NOTES, PAGES, "SELECT 1/0")):
        pass
    with opened(NOTES) as old:
        assert len(old.connection.execute("SELECT * FROM notes").description) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("known", "ours"), [([NOTES], "up to version 1"), ([], "no such tables")])
def test_a_newer_database_is_refused_by_name(database, opened, known, ours):
    with opened(longer(NOTES, PAGES)):
        pass
    message = f"'{database}' is newer.* 'notes' tables to version 2.*{ours}; upgrade"
    with pytest.raises(MachineError, match=message), opened(*known):
        pass


@pytest.mark.slow
def test_a_writer_stops_when_a_newer_release_migrates_meanwhile(opened):
    with opened(NOTES) as old, opened(longer(NOTES, PAGES)):
        with pytest.raises(MachineError, match="is newer"):
            old.add(NOTES, NOTE)
        assert old.held(NOTES) == {}

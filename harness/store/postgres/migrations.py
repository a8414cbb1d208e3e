"""Brings a database up to this release's tables, and refuses one that is beyond them."""

from collections.abc import Sequence
from importlib.metadata import version

from psycopg import Connection, sql

from harness.model.errors import MachineError
from harness.store.postgres.topic import Topic

RELEASE = version("lattice-harness")

_LOCK = int.from_bytes(b"harness")
"""Held alone to migrate and shared to write, so that tables never change under a writer."""

_LEDGER = """
CREATE TABLE migrations (
    topic text,
    version integer,
    release text NOT NULL,
    applied timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (topic, version)
)
"""
_APPLIED = "INSERT INTO migrations (topic, version, release) VALUES (%s, %s, %s)"

CORE = Topic(
    "core",
    (
        """
CREATE TABLE documents (
    document bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    machine text NOT NULL,
    id text NOT NULL,
    published timestamptz NOT NULL DEFAULT now(),
    text text NOT NULL,
    UNIQUE (topic, machine, id)
);

-- What stands for a name in a dashboard's variable. Grafana pastes values into SQL and then
-- expands macros in the result, so a value must hold nothing that either would act on.
CREATE FUNCTION key_of(name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN name ~ '^[A-Za-z0-9_.-]+$' THEN name
                ELSE '~' || encode(convert_to(name, 'UTF8'), 'hex') END
$$;
""",
        """
-- Its rows in the other tables are yet to be made again from its text.
ALTER TABLE documents ADD outdated boolean NOT NULL DEFAULT false;

-- What a machine's latest results were decided from, to tell when they are out of date.
CREATE TABLE decisions (
    topic text,
    machine text,
    documents_md5 text NOT NULL,
    release text NOT NULL,
    PRIMARY KEY (topic, machine)
);
""",
    ),
)


def migrate(connection: Connection, topics: Sequence[Topic]) -> None:
    """All the missing migrations and columns, or none."""
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        # IF NOT EXISTS would need the right to create schemas even where this one exists.
        if connection.execute("SELECT WHERE to_regnamespace('harness') IS NULL").rowcount:
            connection.execute("CREATE SCHEMA harness")
        if connection.execute("SELECT WHERE to_regclass('harness.migrations') IS NULL").rowcount:
            connection.execute(_LEDGER)
        found = _versions(connection, topics)
        for topic in (CORE, *topics):
            done = found.get(topic.name, 0)
            for number, migration in enumerate(topic.migrations[done:], done + 1):
                connection.execute(migration)
                connection.execute(_APPLIED, [topic.name, number, RELEASE])
            name, count = _version_of_columns(topic)
            if count > found.get(name, 0):
                connection.execute(_APPLIED, [name, count, RELEASE])
            if count > found.get(name, 0) or done < len(topic.migrations):
                _extend(connection, topic)


def _extend(connection: Connection, topic: Topic) -> None:
    """Adds the quantities' columns, and marks the topic's documents to be read again."""
    for table, quantities in topic.columns().items():
        for quantity in quantities:
            statement = sql.SQL("ALTER TABLE {} ADD IF NOT EXISTS {} " + quantity.type.sql)
            connection.execute(statement.format(*map(sql.Identifier, (table, quantity.name))))
    for view, joined in topic.views.items():
        # A view can only gain columns at its end. It is not dropped: users' views on it survive.
        both = connection.execute(f"SELECT * FROM {view} AS old, {joined} LIMIT 0").description
        names = sql.SQL(", ").join(map(sql.Identifier, dict.fromkeys(c.name for c in both or ())))
        statement = sql.SQL(f"CREATE OR REPLACE VIEW {view} AS SELECT {{}} FROM {joined}")
        connection.execute(statement.format(names))
    if topic.kind:
        connection.execute("UPDATE documents SET outdated = true WHERE topic = %s", [topic.name])
        connection.execute("DELETE FROM decisions WHERE topic = %s", [topic.name])


def _version_of_columns(topic: Topic) -> tuple[str, int]:
    """The ledger's entry for a topic's quantities. They only grow, so their number will do."""
    return f"{topic.name} columns", sum(map(len, topic.columns().values()))


def hold_tables(connection: Connection, topics: Sequence[Topic]) -> None:
    """Until the transaction ends. A newer release may have migrated since the last one."""
    connection.execute("SELECT pg_advisory_xact_lock_shared(%s)", [_LOCK])
    _versions(connection, topics)


def _versions(connection: Connection, topics: Sequence[Topic]) -> dict[str, int]:
    known = {topic.name: len(topic.migrations) for topic in (CORE, *topics)}
    known |= map(_version_of_columns, topics)
    found = connection.execute(
        "SELECT DISTINCT ON (topic) topic, version, release FROM migrations"
        " ORDER BY topic, version DESC"
    ).fetchall()
    for name, number, release in found:
        if number > known.get(name, 0):
            ours = f"them up to version {known[name]}" if name in known else "no such tables"
            raise MachineError(
                f"the database {connection.info.dbname!r} is newer than this harness: release"
                f" {release} brought its {name!r} tables to version {number}, and this one knows"
                f" {ours}; upgrade to publish to it"
            )
    return {name: number for name, number, _ in found}

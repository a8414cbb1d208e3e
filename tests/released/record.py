"""Writes expected/ from a release's code. Never run it to make a failing test pass.

Usage: PYTHONPATH=RELEASE:. python -P -m tests.released.record
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import harness
from tests.dashboards.server import running_server
from tests.released import cases, options


def write(name, document):
    """One line for each innermost entry, so that a later release's additions read as a diff."""

    def text(value, depth):
        if depth and isinstance(value, dict) and value:
            lines = (f"{json.dumps(key)}: {text(each, depth - 1)}" for key, each in value.items())
            return "{\n" + ",\n".join(lines) + "\n}"
        if name in cases.STORED and depth == 1:
            return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
        return json.dumps(value)

    (cases.HERE / "expected" / f"{name}.json").write_text(text(document, 2) + "\n")


def described(command, spelling, parameter):
    values = options.notable_values(parameter)
    accepted = [value for value in values if options.accepts(command, spelling, value)]
    return {**options.traits(parameter), "accepts": accepted}


def main(folder):
    write(
        "options",
        {
            name: {
                key: described(command, key, p) for key, p in options.parameters(command).items()
            }
            for name, command in options.commands().items()
        },
    )
    fields = {}
    for name in (*cases.STORED, *cases.LIVE, *cases.SLOW_LIVE):
        records = cases.output(folder, name, "json")
        fields[name] = cases.field_types(records)
        if name in cases.STORED:
            rows = [[record.get(field) for field in fields[name]] for record in records]
            write(name, {"rows": rows})
    write("fields", fields)
    write("dtypes", harness.load(folder / "results").dtypes.astype(str).to_dict())


if __name__ == "__main__":
    if Path(harness.__file__).is_relative_to(cases.HERE.parents[1]):
        sys.exit(__doc__)
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_server() as server,
        server.new_database() as database,
    ):
        os.environ["HARNESS_DATABASE"] = server.address(database)
        main(cases.furnish(Path(scratch)))

import json

from harness.cli.output import write

PANEL = "Explore"


def command() -> None:
    """Print the JSON Schema of run files."""
    from harness.store.files import json_schema

    write(json.dumps(json_schema(), indent=2) + "\n")

"""The run file: its declaration, the seal that lets it be skimmed, and its JSON Schema."""

import zlib
from typing import Any

from pydantic import TypeAdapter

from harness.model.run import FORMAT, Run
from harness.store.kind import SEAL, Kind

RUNS = Kind(
    Run,
    ".json",
    FORMAT,
    limit_bytes=256 << 20,
    line_by_line=("schemes", "estimates", "entries", "series"),
    omitted_if_null=("cycles",),
    sealed=True,
)

_SEAL_SCHEMA = {
    "type": "string",
    "description": "The CRC-32 of the bytes before this line. Where it matches, readers may skip"
    " checking the rest; where it is absent or stale, the file is as valid as its contents.",
}


def is_sealed(data: bytes) -> bool:
    """Whether these bytes are just as `RUNS.encode` wrote them, in this release's format."""
    body = memoryview(data)[: -len(SEAL % 0)]
    return data.startswith(b'{\n"format": %d,' % FORMAT) and data.endswith(SEAL % zlib.crc32(body))


def without_series(sealed: bytes) -> bytes:
    """The JSON that comes before the series, which are most of a file."""
    return sealed[: sealed.find(b',\n"series": [')] + b"}"


def json_schema() -> dict[str, Any]:
    schema = TypeAdapter(Run).json_schema()
    schema["properties"]["crc32"] = _SEAL_SCHEMA
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}

"""Results as a pandas DataFrame, and records as Parquet."""

import io
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from harness.results.quantities import QUANTITIES, Record, Type, records_of
from harness.results.result import Result


def as_frame(results: Sequence[Result]) -> pd.DataFrame:
    """Numbers and dates have their types whatever is missing, and in an empty frame too."""
    records = [record for result in results for record in records_of(result)]
    frame = pd.DataFrame(records, columns=[quantity.name for quantity in QUANTITIES])
    for name in (quantity.name for quantity in QUANTITIES if quantity.type is Type.MOMENT):
        frame[name] = pd.to_datetime(frame[name], utc=True, format="ISO8601", errors="coerce")
    return frame.astype({q.name: q.type.pandas for q in QUANTITIES if q.type.pandas})


def as_parquet(rows: pd.DataFrame | Sequence[Record], command: str) -> bytes:
    """The command that remakes the file goes in its metadata."""
    table = pa.Table.from_pandas(pd.DataFrame(rows), preserve_index=False)
    out = io.BytesIO()
    metadata = {**table.schema.metadata, b"command": command.encode(errors="replace")}
    parquet.write_table(table.replace_schema_metadata(metadata), out)
    return out.getvalue()

"""One table as plain text and as Markdown."""

from harness.reports.tables import markdown, terminal
from harness.reports.tables.model import Table

markdown_text = markdown._escaped


def as_text(table: Table, width: int) -> list[str]:
    return terminal.as_text([table], width)


def as_markdown(table: Table) -> str:
    return markdown.as_markdown([table])

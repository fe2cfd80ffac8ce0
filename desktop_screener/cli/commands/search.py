"""The command that searches a project's records."""

import json
from itertools import batched
from pathlib import Path

import click

from desktop_screener.cli.options import json_option, project_argument

_BATCH_SIZE = 1000


@click.command("search")
@project_argument
@click.argument("query")
@json_option
def search_records(project_path: Path, query: str, as_json: bool) -> None:
    """List the records that match QUERY, as the Library does.

    QUERY takes words, "phrases", prefix*, AND, OR, NOT, parentheses, and the fields title:, abstract:,
    author:, journal:, keyword:, tag:, note: and year:2010..2016.
    """
    from desktop_screener.presentation import messages
    from desktop_screener.services import library
    from desktop_screener.services.project import Project

    titles: dict[int, str] = {}
    with Project.open(project_path) as project:
        record_ids = library.find_records(project, library.SearchQuery(query)).tolist()
        for batch in batched(record_ids, _BATCH_SIZE, strict=False):
            records = project.get_records(batch)
            titles |= {record_id: records[record_id].title for record_id in batch}
    if as_json:
        click.echo(json.dumps([{"id": record_id, "title": title} for record_id, title in titles.items()]))
        return
    for record_id, title in titles.items():
        click.echo(f"{record_id}\t{title}")
    click.echo(messages.format_count(len(titles), "record"), err=True)

"""Commands that print and edit the search log."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from desktop_screener.cli.commands.imports import IMPORT_ID
from desktop_screener.cli.options import json_option, project_argument
from desktop_screener.cli.tables import print_table
from desktop_screener.core.sources import SourceType

if TYPE_CHECKING:
    from desktop_screener.services.search_log import LoggedSource


@click.command("sources")
@project_argument
@json_option
def print_sources(project_path: Path, as_json: bool) -> None:
    """Print the search log: each source, its yield, and the overlap between sources."""
    from desktop_screener.presentation import search_tables
    from desktop_screener.services import search_log
    from desktop_screener.services.project import Project

    with Project.open(project_path) as project:
        sources = search_log.list_sources(project)
    if as_json:
        click.echo(json.dumps(list(map(_convert_to_json, sources))))
        return
    if not sources:
        click.echo("The project has no sources.")
        return
    log = search_tables.format_log_table(sources)
    for source, (label, *details, strategy) in zip(sources, log.rows, strict=True):
        details += [f"import {file.id} ({file.file})" for file in source.imports]
        click.echo(f"{label}: {', '.join(filter(None, details))}")
        if strategy:
            click.echo(textwrap.indent(strategy, "    "))
    tables = [search_tables.format_yield_table(sources)]
    if len(sources) > 1:
        tables.append(search_tables.format_overlap_table(sources))
    for table in tables:
        click.echo()
        print_table([table.headers, *table.rows])
        click.echo(table.note)


@click.command("edit-source")
@project_argument
@click.argument("import_ids", metavar="NUMBER...", type=IMPORT_ID, nargs=-1, required=True)
@click.option(
    "--source-type", type=click.Choice(SourceType, case_sensitive=False), help="The type of source."
)
@click.option("--name", help="Such as MEDLINE. Imports with the same type and name are counted together.")
@click.option("--platform", help="Such as Ovid.")
@click.option("--date", "search_date", metavar="YYYY-MM-DD", help="The date of the search.")
@click.option("--strategy", help="The search strategy, which may have several lines.")
@click.option(
    "--prior-duplicates",
    "prior_duplicate_count",
    type=int,
    help="The duplicates that were removed before import, from all the given imports together.",
)
def edit_source(project_path: Path, import_ids: tuple[int, ...], **values: Any) -> None:
    """Describe the source of imports, for the report. `sources` lists their numbers."""
    from desktop_screener.services import search_log
    from desktop_screener.services.project import Project

    if all(value is None for value in values.values()):
        raise click.UsageError("Give at least one option to change, such as --name.")
    with Project.open(project_path) as project:
        search_log.edit_source(project, import_ids, search_log.SourceEdit(**values))


def _convert_to_json(source: LoggedSource) -> dict[str, object]:
    final_includes = source.final_includes
    return {
        "round": source.round.name,
        "imports": [file.id for file in source.imports],
        "type": source.source_type,
        "name": source.name,
        "platform": source.platform,
        "date": source.search_date,
        "strategy": source.strategy,
        "prior_duplicates": source.prior_duplicate_count,
        "records": source.record_count,
        "unique_records": source.unique_count,
        "includes": source.abstract_includes.total,
        "unique_includes": source.abstract_includes.unique,
        "final_includes": final_includes.total if final_includes else None,
        "unique_final_includes": final_includes.unique if final_includes else None,
        "overlap": source.overlap_counts,
    }

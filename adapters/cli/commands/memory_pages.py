"""Memory as Markdown files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.commands.memory import family
from handoff.adapters.cli.invocation import Invocation

if TYPE_CHECKING:
    from handoff.adapters.memory_pages.report import Report, Send

__all__ = ["family"]

_dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


@family.command("memory sync")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--personal", is_flag=True, help="Also write the records that are yours alone.")
@click.option("--pending", is_flag=True, help="Also write the candidates that wait for review.")
@click.option("--adopt", is_flag=True, help="Save pages from another gateway as new records.")
@_dry_run
def sync(run: Invocation, folder: Path, personal: bool, pending: bool, adopt: bool, dry_run: bool) -> None:
    """Write a Markdown page for each record, and read edits back.

    Deleting a page does not forget its record: `handoff memory forget` does.
    """
    from handoff.adapters.memory_pages.folder import Folder
    from handoff.adapters.memory_pages.syncing import Sync

    pages = Folder(folder, dry_run=dry_run)
    _report(run, dry_run, lambda send, report: Sync(send, pages, report, personal, pending, adopt).run())


@family.command("memory import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--scope", type=click.Choice(["project", "user"]), help="By default project, or user for your own.")
@_dry_run
def import_(run: Invocation, files: tuple[Path, ...], scope: str | None, dry_run: bool) -> None:
    """Save the statements of a CLAUDE.md or AGENTS.md."""
    from handoff.adapters.memory_pages.importing import import_files

    _report(run, dry_run, lambda send, report: import_files(send, files, report, scope))


def _report(run: Invocation, dry_run: bool, work: Callable[[Send, Report], Awaitable[None]]) -> None:
    import asyncio

    from handoff.adapters.backend import open_backend
    from handoff.adapters.memory_pages.report import Report

    report = Report(dry_run=dry_run)

    async def through_backend() -> None:
        async with open_backend(run.settings, "cli") as backend:
            await work(backend.call, report)

    try:
        asyncio.run(through_backend())
    except Exception:
        if report.changes:
            run.advise(_view(report))
        raise
    run.show(report, _view)
    if report.needs_attention:
        raise click.exceptions.Exit(1)


def _view(report: Report) -> str:
    lines = [
        f"{change.action:9}" + terminal.one_line(f"{change.path}: {change.detail}" if change.detail else change.path)
        for change in report.changes
    ]
    counts = [f"{count} {action}" for action, count in Counter(change.action for change in report.changes).items()]
    total = ", ".join([*counts, f"{report.unchanged} unchanged"])
    return "\n".join([*lines, f"Dry run, so nothing was changed: {total}." if report.dry_run else f"{total}."])

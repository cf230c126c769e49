"""Configuration as code."""

from pathlib import Path
from typing import Any

import click

from handoff.adapters.cli import inputs
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.adapters.cli.terminal import one_line

family = Family("Teams")

_DIFFERS = 3
_SIGNS = {"add": "+", "change": "~", "remove": "-"}


@family.command("apply", agent=False)
@click.argument("file", required=False)
@click.option("--dry-run", is_flag=True, help=f"Only show the difference. Exit with {_DIFFERS} if there is one.")
@click.option("--prune", is_flag=True, help="Also remove the members, agents, rules and webhooks that it leaves out.")
@click.option("--export", is_flag=True, help="Print the present state as such a file, without its secrets.")
def apply(run: Invocation, file: str | None, export: bool, **arguments: Any) -> None:
    """Make projects, members, agents and webhooks match a TOML file.

    It changes all or nothing, and is safe to repeat. A FILE of - is standard input.
    """
    from handoff.adapters.cli.configuration_file import ConfigurationFile, as_toml

    if export:
        if file or any(arguments.values()):
            raise click.UsageError("--export takes no FILE, --dry-run or --prune. Redirect its output to a file.")
        run.perform("apply_export", {}, lambda present: as_toml(present.projects))
        return
    if not file:
        raise click.UsageError("Give the FILE to apply, or --export to write one.")
    source = ConfigurationFile(inputs.read_bytes(run, file), inputs.source_name(file), Path(file).parent)
    projects = source.projects()
    with source.naming_lines():
        applied = run.call("apply", {"projects": projects, **arguments})
    run.show(applied, _view)
    if applied.dry_run and applied.changes:
        click.get_current_context().exit(_DIFFERS)


def _view(applied: Any) -> str:
    lines = [line for change in applied.changes for line in _lines(change)]
    count = len(applied.changes)
    lines.append(f"{'Would make' if applied.dry_run else 'Made'} {count} change(s)." if count else "Nothing to change.")
    if applied.withheld:
        lines += ["", "Only with --prune:", *(line for change in applied.withheld for line in _lines(change))]
    return "\n".join(lines)


def _lines(change: Any) -> list[str]:
    where = "" if change.kind == "project" else f" in {change.project_id}"
    known_as = f" ({change.webhook_id})" if change.webhook_id else ""
    title = f"{_SIGNS[change.action]} {change.kind} {one_line(change.name)}{known_as}{where}"
    if change.kind == "member":
        (role,) = change.fields
        return [f"{title}: {' -> '.join(filter(None, (role.before, role.after)))}"]
    details = [f"{field.name}: {_said(field, change.action)}" for field in change.fields]
    details += [f"signing secret, shown this once: {change.secret}"] if change.secret else []
    return [title, *(f"    {line}" for line in details)]


def _said(field: Any, action: str) -> str:
    from handoff.adapters.cli.configuration_file import as_value

    if field.is_secret:
        return "(erased)" if not field.after else "(a different secret)" if field.before else "(a secret)"
    before, after = ("(default)" if value is None else as_value(value) for value in (field.before, field.after))
    return after if action == "add" else f"{before} -> {after}"

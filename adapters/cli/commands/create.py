"""Saving work for someone else."""

from typing import Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.commands import changes
from handoff.adapters.cli.invocation import Family, Invocation, given
from handoff.gateway.base.errors import NotFound

family = Family("Hand work over")


@family.command("create")
@click.argument("file", required=False, metavar="[FILE|-]")
@inputs.packet_options
@click.option("--supersedes", "supersedes_handoff_id", metavar="REF", help="The handoff that this one passes on.")
@click.option("--parent", "parent_handoff_id", metavar="REF", help="Work that you hold, of which this is a part.")
@click.option("--priority", type=int, metavar="N", help="From -100 to 100. Higher goes first.")
@inputs.lease_option
@click.option("--force", is_flag=True, help="Replace your own handoff, though you lost the work as its holder.")
@click.option("--thread", "thread_id", metavar="ID", help="The line of work that it belongs to.")
@click.option("--draft", "save_intent", flag_value="auto", default=None, help="Keep it to yourself until approved.")
@click.option("--idempotency-key", metavar="KEY", help="A repeat with this key returns the first handoff.")
@changes.options
@inputs.yes_option
def create(
    run: Invocation, file: str | None, with_changes: bool, not_secret: tuple[str, ...], yes: bool, **flags: Any
) -> None:
    """Save unfinished work as a handoff.

    FILE holds JSON or Markdown, such as a HANDOFF.md. Options replace its fields, and --goal needs no file.
    On a terminal you see exactly what will be saved, and are asked first.

    In a git repository the handoff goes to the repository's project, and records the folder, branch and commit. A
    packet that names another branch gets no commit, and one that names another repository gets none of these.
    """
    if file is None and not flags["goal"] and not flags["summary"]:
        if not inputs.has_piped_input():
            raise click.UsageError('Give a file, as in `handoff create HANDOFF.md`, or --goal "What is wanted".')
        file = "-"
    if parent := flags["parent_handoff_id"]:  # The gateway would keep a mistyped one as an unknown field.
        try:
            run.call("get", {"handoff_id": parent})
        except NotFound as unknown:
            raise NotFound(f"--parent: {unknown.message}") from None
    text = inputs.read_text(run, file)
    sender = {"project_id": run.flags.get("project"), "source_agent": run.flags.get("agent")}
    arguments = inputs.fields(text, flags | sender, new=True)
    prepared = run.prepare("create", changes.attaching(run, arguments, not_secret) if with_changes else arguments)
    if not yes and terminal.can_ask():
        from handoff.adapters.cli.preview import preview

        terminal.tell(preview(prepared, text))
        terminal.confirm(f"Save this handoff{f' to {run.settings.url}' if run.settings.url else ''}?")
    created = run.send(prepared)
    run.show(created, views.receipt)
    if created.state in ("open", "draft"):
        score, reasons = created.confidence.score, created.confidence.reasons
        run.advise(" ".join([f"Saved in project {created.project_id}, {score:.0%} complete.", *reasons[:2]]))
        agent = f" --agent {views.quoted(created.target_agent)}" if created.target_agent else ""
        run.advise(f"To pick it up: handoff resume {created.code}{agent}")
        if not with_changes and changes.are_in(prepared.arguments):
            run.advise(f"Changes came with it. To put them in this checkout: handoff changes apply {created.code}")


@family.command("update")
@inputs.reference
@click.argument("file", required=False, metavar="[FILE|-]")
@inputs.packet_options
@inputs.change_options
@changes.options
@inputs.yes_option
def update(
    run: Invocation, file: str | None, with_changes: bool, not_secret: tuple[str, ...], yes: bool, **flags: Any
) -> None:
    """Save progress as a new version of the packet.

    The fields in FILE (JSON or Markdown) and in the options are replaced. The others stay.
    """
    if file is None and not with_changes and given(flags).keys() == {"handoff_id"}:
        raise click.UsageError("Say what to change: give a file, - for standard input, or an option such as --summary.")
    arguments = inputs.fields(inputs.read_text(run, file), flags)
    if with_changes:  # They go in a message, and a comment saves progress in the same write.
        arguments = changes.attaching(run, arguments, not_secret)
        changes.confirm_sending(run, yes)
    run.perform("comment" if with_changes else "update", arguments, views.receipt)

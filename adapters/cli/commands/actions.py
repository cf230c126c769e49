"""The shape that the moves of the lifecycle share: `handoff ACTION REF [TEXT]`."""

from collections.abc import Callable
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation


def action(family: Family, name: str, summary: str, *options: Callable[[Any], Any], says: str | None = None) -> None:
    """Add the command for one move. `says` is what its words are: a result, a reason, a question. The operation takes
    them under that name."""

    def command(run: Invocation, file: str | None, attach: tuple[str, ...] = (), **flags: Any) -> None:
        if name == "attach" and not attach and file is None:
            raise click.UsageError("Name the files to deliver, or - for standard input.")
        if says:
            flags[says] = inputs.words(run, flags.pop("words"), flags[says])
        flags["artifacts"] = tuple(inputs.artifact(run, path) for path in attach)
        run.perform(name, inputs.fields(inputs.read_text(run, file), flags), views.receipt)

    if says:
        options = (
            click.argument("words", required=False, metavar=f"[{says.upper()}|-]"),
            click.option(f"--{says}", "--text", says, help=f"The {says}, if it is not given as an argument."),
            *options,
        )
    decorate = inputs.options(inputs.reference, *options, inputs.input_option, inputs.change_options)
    family.command(name, help=summary)(decorate(command))

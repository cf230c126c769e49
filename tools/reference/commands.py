"""commands.md: the help of every command."""

from collections.abc import Iterator

import click

from handoff.adapters.cli.commands import FAMILIES
from handoff.adapters.cli.program import program
from tools.reference.markup import Row, link, paragraphs, prose, shared_rows, table, table_without

_HEADINGS, _SHARED = ("Option", "Meaning"), "Shared options"


def walk(command: click.Command = program, name: str = "handoff") -> Iterator[tuple[str, click.Command]]:
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, f"{name} {word}")


def options(command: click.Command) -> list[Row]:
    context = click.Context(command)
    records = (one.get_help_record(context) for one in command.params if isinstance(one, click.Option))
    return [(f"`{flags}`", prose(text)) for flags, text in filter(None, records)]


def blocks() -> Iterator[str]:
    shared = shared_rows(options(command) for _, command in walk())
    headings: dict[str, dict[str, click.Command]] = {}
    for family in FAMILIES:
        headings.setdefault(family.heading, {}).update(family.commands)

    yield "# Commands"
    yield from paragraphs(program.help)
    yield from paragraphs(program.epilog)
    yield "`handoff COMMAND --help` prints the same as this page, and `handoff --version` prints the version."
    index: list[Row] = [
        (link(heading), ", ".join(f"[{word}](#handoff-{word})" for word in commands))
        for heading, commands in headings.items()
    ]
    yield table(("Subject", "Commands"), index)
    yield f"## {_SHARED}"
    yield "Each command below names those that it takes."
    yield table(_HEADINGS, shared)
    for heading, commands in headings.items():
        yield f"## {heading}"
        for word, first in commands.items():
            for name, command in walk(first, f"handoff {word}"):
                yield f"### {name}"
                yield f"`{' '.join([name, *command.collect_usage_pieces(click.Context(command))])}`"
                yield from paragraphs(command.help)
                yield from paragraphs(command.epilog)
                yield from table_without(shared, _SHARED, _HEADINGS, options(command))

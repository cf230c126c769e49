"""What commands read: files, standard input, and the options that fill a packet."""

import codecs
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from handoff.adapters.cli.invocation import Invocation, given
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.handoffs.fields import FIELDS, LIST_FIELDS, ListField

Function = TypeVar("Function", bound=Callable[..., None])


def options(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Several options as one decorator."""

    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _each(field: ListField) -> Callable[[Any], Any]:
    metavar = field.keys[0].name.upper() if field.keys else "TEXT"
    return click.option(field.flag, field.name, multiple=True, metavar=metavar, help=f"{field.item}. Repeatable.")


_PROGRESS = ("next_steps", "completed")
reference = click.argument("handoff_id", metavar="REF")
lease_option = click.option("--lease", metavar="ID", help="The lease from resume, if you share an agent name.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
paging_options = options(
    click.option("--limit", type=int, metavar="N", help="Items in a page."),
    click.option("--cursor", metavar="CURSOR", help="Go on from an earlier page."),
)
progress_options = options(
    click.option("--summary", help="Where the work stands."),
    *(_each(FIELDS[name]) for name in _PROGRESS),
)
packet_options = options(
    click.option("--goal", help="What is wanted."),
    click.option("--name", help="A name to find it by."),
    click.option("--to", "target_agent", metavar="AGENT", help="The agent that it is meant for."),
    click.option("--assignee", metavar="PERSON", help="The person that it is meant for."),
    click.option("--done-when", help="How to tell that it is done."),
    progress_options,
    *(_each(field) for field in LIST_FIELDS if field.flag and field.name not in _PROGRESS),
    click.option("--status", metavar="STATUS", help="active, blocked, waiting_for_review or complete."),
    click.option("--private", "visibility", flag_value="private", default=None, help="Hide it from everyone else."),
    click.option("--expires", "expires_at", metavar="WHEN", help="A deadline: a time, or a span such as 3h."),
)
state_option = click.option(
    "--if-state-tag", metavar="TAG", help="Refuse unless this is still the state_tag that `get --json` gave."
)
change_options = options(
    lease_option,
    state_option,
    click.option("--version", type=int, metavar="N", help="Refuse unless the packet is at this version."),
    click.option("--append", is_flag=True, help="Add to the packet's lists instead of replacing them."),
    click.option("--force", is_flag=True, help="Write as sender or admin, though you lost the work as holder."),
)
input_option = click.option("--input", "file", metavar="FILE", help="More fields, as JSON or Markdown; - reads stdin.")


def read_bytes(run: Invocation, path: str, *, is_text: bool = False) -> bytes:
    limit = run.settings.max_request_bytes
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(limit + 1)
            if is_text and content.startswith(codecs.BOM_UTF16_LE):  # As PowerShell saves it, at twice the size.
                content += file.read(limit)
                limit *= 2
    except OSError as error:
        raise click.UsageError(f"{source_name(path)} cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise TooLarge(
            f"{source_name(path)} is over {limit:,} bytes (max_request_bytes). Cite long material by its path or URL.",
            limit="max_request_bytes",
        )
    return content


def read_text(run: Invocation, path: str | None) -> str | None:
    from handoff.adapters.markdown.packets.reading import decode

    return None if path is None else decode(read_bytes(run, path, is_text=True))


def source_name(path: str) -> str:
    return "Standard input" if path == "-" else path


def fields(text: str | None, flags: Mapping[str, Any], *, new: bool = False) -> dict[str, Any]:
    """A file's fields, then the options, each of which replaces the field however the file spells it."""
    chosen = given(flags)
    if text is None:
        return chosen
    from handoff.adapters.markdown.packets.reading import read_packet
    from handoff.gateway.handoffs.api import Change, CreateRequest

    aliases = {**CreateRequest.aliases, **Change.aliases}
    read = read_packet(text, new=new, has_goal="goal" in chosen or "summary" in chosen)
    return {name: value for name, value in read.items() if aliases.get(name) not in chosen} | chosen


def artifact(run: Invocation, path: str) -> dict[str, Any]:
    import base64
    import mimetypes

    name = "stdin" if path == "-" else os.path.basename(path).encode(errors="surrogateescape").decode(errors="replace")
    part = {
        "raw": base64.b64encode(read_bytes(run, path)).decode(),
        "filename": name,
        "media_type": mimetypes.guess_type(name)[0] or "application/octet-stream",
    }
    return {"name": name, "parts": [part]}


def words(run: Invocation, positional: str | None, option: str | None) -> str | None:
    """Text that may come as an argument, as an option, or on standard input as `-`."""
    if positional is not None and option is not None:
        raise click.UsageError("The text was given twice, as an argument and as an option. Give it once.")
    text = option if positional is None else positional
    return (read_text(run, "-") or "").rstrip("\n") if text == "-" else text


def has_piped_input() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()

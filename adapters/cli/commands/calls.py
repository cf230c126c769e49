"""Asking an agent something from a terminal."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal
from handoff.adapters.cli.commands.agents import family
from handoff.adapters.cli.invocation import Invocation, given
from handoff.adapters.common.shells import quote

if TYPE_CHECKING:
    from handoff.gateway.delivery.calls.api import Called

__all__ = ["family"]

_NO_ANSWER, _NOT_OVER = 1, 3


@family.command("agent call", agent=False)
@click.argument("agent", metavar="NAME")
@click.argument("message", metavar="[TEXT|-]", required=False)
@click.option("--data", metavar="JSON", help="Data to go with it.")
@click.option("--file", "paths", multiple=True, metavar="FILE", help="A file to go with it. Repeatable.")
@click.option("--conversation", metavar="ID", help="From the last reply: answer its question, or go on.")
@click.option("--handoff-id", metavar="REF", help="An earlier call to wait on.")
@click.option("--wait", metavar="SPAN", help="Wait this long. By default, until it answers, asks or is held up.")
@click.option("--parent", "parent_handoff_id", metavar="REF", help="Work that you hold, of which this is a part.")
@inputs.lease_option
@click.option("--priority", type=int, metavar="N", help="From -100 to 100. Higher goes first.")
@click.option("--expires", "expires_at", metavar="WHEN", help="A deadline: a time, or a span such as 3h.")
@click.option("--idempotency-key", metavar="KEY", help="A repeat with the same key sends nothing.")
@click.option("--save", "folder", type=click.Path(file_okay=False), help="Write the answer's files into this folder.")
def call_agent(run: Invocation, paths: tuple[str, ...], folder: str | None, **arguments: Any) -> None:
    """Send an agent a message, and print its answer as it comes.

    Its remarks and questions go to standard error. The exit status is 1 if it ended without an answer, and 3 if it
    has not ended.
    """
    import asyncio

    from handoff.gateway.telemetry.export import start_exporting

    arguments["message"] = inputs.words(run, arguments["message"], None)
    arguments["data"] = None if arguments["data"] is None else _json(arguments["data"])
    arguments["files"] = [inputs.artifact(run, path)["parts"][0] for path in paths] or None
    if not run.settings.url:
        start_exporting()
    printer = _Printer(run)
    try:
        called = asyncio.run(_converse(run, given(arguments), printer))
        while called.question and not run.as_json and terminal.can_ask() and (answer := terminal.ask("> ")):
            again = {
                "conversation": called.conversation,
                "message": answer,
                "after": called.cursor,
                "wait": arguments["wait"],
            }
            called = asyncio.run(_converse(run, given(again), printer))
    except KeyboardInterrupt:
        if printer.last:
            run.advise(f"\nIt goes on. To wait on: {_command(printer.last)} --handoff-id {printer.last.handoff_id}")
        raise
    saved = _save(called, folder) if folder else []
    if run.as_json:
        return terminal.say_json(called.model_dump(mode="json", exclude_none=True, exclude={"news"}))
    run.advise("\n".join([*saved, *_what_next(called, is_saved=bool(folder))]))
    if called.state != "completed":
        raise click.exceptions.Exit(_NO_ANSWER if called.is_settled and called.state != "waiting" else _NOT_OVER)


async def _converse(run: Invocation, arguments: dict[str, Any], printer: _Printer) -> Called:
    from handoff.adapters.common.calls import follow
    from handoff.adapters.local.backend import open_backend
    from handoff.gateway.delivery.calls.api import AGENT_CALL, CONTENT, CallRequest
    from handoff.gateway.engine.validation import validate_and_redact

    wait = validate_and_redact(CallRequest, {"wait": arguments.get("wait")}, run.settings).request.wait
    stops = wait is None and not CONTENT.isdisjoint(arguments)
    async with open_backend(run.settings, "cli") as backend:

        async def send(asked: Mapping[str, Any]) -> Called:
            return await backend.call(AGENT_CALL, asked)

        async for called in follow(send, arguments, math.inf if wait is None else wait, stops_if_held_up=stops):
            printer.show(called)
    printer.finish(called)
    return called


class _Printer:
    """Prints each part of the answer once, though the last reply repeats what was streamed."""

    def __init__(self, run: Invocation) -> None:
        self.last: Called | None = None
        self._run = run
        self._printed = ""
        self._artifact_id: str | None = None
        self._is_mid_line = False

    def show(self, called: Called) -> None:
        before, self.last = self.last, called
        for news in () if self._run.as_json else called.news:
            if news.artifact_id is None:
                self._tell(f"{called.agent}: {terminal.one_line(news.text)}")
            else:
                self._print("\n\n" * (self._artifact_id not in (None, news.artifact_id)) + news.text)
                self._artifact_id = news.artifact_id
        if called.reason and not called.is_settled and called.reason != (before and before.reason):
            self._tell(terminal.one_line(called.reason))

    def finish(self, called: Called) -> None:
        if self._run.as_json:
            return
        if called.answer is not None:
            whole = called.answer if isinstance(called.answer, str) else terminal.as_json(called.answer, sys.stdout)
            if not whole.startswith(self._printed):
                self._end_line()
                self._tell("The whole answer, as it stands now:")
                self._printed = ""
            self._print(whole.removeprefix(self._printed))
        self._end_line()
        for notice in called.notices:
            self._tell(f"Note: {terminal.one_line(notice)}")
        if called.question:
            self._tell(f"{called.agent} asks: {called.question}")

    def _print(self, text: str) -> None:
        if text:
            terminal.say_more(text)
            self._printed += text
            self._is_mid_line = not text.endswith("\n")

    def _end_line(self) -> None:
        if self._is_mid_line:
            terminal.say_more("\n")
            self._is_mid_line = False

    def _tell(self, text: str) -> None:
        self._run.advise("\n" * (self._is_mid_line and terminal.is_terminal(sys.stdout)) + text)


def _json(text: str) -> Any:
    from handoff.gateway.base.errors import InvalidInput
    from handoff.gateway.base.json_input import parse_json

    try:
        return parse_json(text.encode(errors="surrogateescape"))
    except InvalidInput as fault:
        raise click.UsageError(f"--data takes JSON. {fault.message}") from None


def _save(called: Called, folder: str) -> list[str]:
    """An agent chose the names, so none leaves the folder, is hidden or replaces a file."""
    import base64
    import re
    from itertools import count
    from pathlib import Path

    from handoff.gateway.base.errors import Unavailable

    saved = []
    for part in (part for part in called.files if part.raw is not None):
        name = Path(re.sub(r"[^\w.-]+", "_", (part.filename or "").rpartition("/")[2])[-60:].lstrip(".-") or "file")
        places = (Path(folder, f"{name.stem}-{number}{name.suffix}" if number > 1 else name) for number in count(1))
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            path = next(place for place in places if not (place.exists() or place.is_symlink()))
            path.write_bytes(base64.b64decode(part.raw or ""))
        except OSError as error:
            again = f"{_command(called)} --handoff-id {called.handoff_id} --save FOLDER"
            raise Unavailable(f"{folder} cannot be written: {error.strerror}. Try another: {again}") from None
        saved.append(f"Saved {path}")
    return saved


def _command(called: Called) -> str:
    return f"handoff agent call {quote(called.agent)}"


def _what_next(called: Called, *, is_saved: bool) -> list[str]:
    this_call = f"{_command(called)} --handoff-id {called.handoff_id}"
    conversation = f"{_command(called)} --conversation {quote(called.conversation)} TEXT"
    lines = [f"File: {terminal.one_line(part.url)}" for part in called.files if part.url]
    if not is_saved and (names := [part.filename or "file" for part in called.files if part.raw is not None]):
        lines.append(f"To save {terminal.one_line(', '.join(names))}: {this_call} --save FOLDER")
    if called.state == "waiting":
        return [*lines, f"To answer: {conversation}"]
    if not called.is_settled:
        return [*lines, f"{'Not answered yet' if called.reason else 'Still working'}. To wait on: {this_call}"]
    if called.state != "completed":
        return [*lines, f"{called.state}: {terminal.one_line(called.reason or 'No reason was given.')}"]
    return [*lines, f"To go on: {conversation}"] if terminal.is_terminal(sys.stderr) else lines

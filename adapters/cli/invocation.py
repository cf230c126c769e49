"""What a command is built from: its family, the options that all share, and a way to call an operation."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import terminal

if TYPE_CHECKING:
    from handoff.adapters.local.backend import Prepared
    from handoff.gateway.base.settings import Settings

_WITHOUT_LOGIN = ("serve", "admin", "login", "logout")
"""These look after this machine's own store, or the login itself."""
_SERVERS = ("serve", "demo", "ui")
"""Their requests come from others, and so are no part of the trace that they were started in."""


class Invocation:
    """One run of the program. Every command gets it as its first argument."""

    def __init__(self) -> None:
        self.flags: dict[str, Any] = {}
        """Settings that were given as options."""
        self.as_json = False
        self.command: click.Command | None = None
        self.uses_login = True

    @cached_property
    def settings(self) -> Settings:
        from handoff.adapters.auth.cli_login.saved import with_login
        from handoff.gateway.base.settings import load_settings

        settings = load_settings(**self.flags)
        return with_login(settings) if self.uses_login else settings

    @property
    def gateway_url(self) -> str:
        """Where the gateway answers, as far as the settings say."""
        return self.settings.url or self.settings.public_url or f"http://127.0.0.1:{self.settings.port}"

    def perform(self, operation: str, arguments: Mapping[str, Any], view: Callable[[Any], str]) -> None:
        """Call the operation and print its reply: the whole of most commands."""
        self.show(self.call(operation, arguments), view)

    def call(self, operation: str, arguments: Mapping[str, Any]) -> Any:
        return self.send(self.prepare(operation, arguments))

    def prepare(self, operation: str, arguments: Mapping[str, Any]) -> Prepared:
        from handoff.adapters.local.backend import prepare
        from handoff.gateway.registry import OPERATIONS

        return prepare(self.settings, OPERATIONS[operation], given(arguments))

    def send(self, prepared: Prepared) -> Any:
        import asyncio

        from handoff.adapters.local.backend import open_backend
        from handoff.gateway.telemetry.export import start_exporting

        async def through_backend() -> Any:
            async with open_backend(self.settings, "cli") as backend:
                return await backend.send(prepared)

        if not self.settings.url:
            start_exporting()
        return asyncio.run(through_backend())

    def show(self, reply: Any, view: Callable[[Any], str]) -> None:
        if self.as_json:
            terminal.say_json(reply.model_dump(mode="json", exclude_none=True))
            return
        terminal.say(view(reply))
        for notice in reply.notices:
            terminal.tell(f"Note: {terminal.one_line(notice)}")

    def advise(self, text: str) -> None:
        """Words for a person, beside the output."""
        if text and not self.as_json:
            terminal.tell(text)


class Family:
    """Commands that share a heading on the help page. `groups` describes those with two words, by their first."""

    def __init__(self, heading: str, **groups: str) -> None:
        self.heading = heading
        self.commands: dict[str, click.Command] = {}
        self._groups = {name: click.Group(name, help=summary) for name, summary in groups.items()}

    def command(
        self, words: str, *, agent: bool = True, help: str | None = None
    ) -> Callable[[Callable[..., None]], click.Command]:
        """Add a command. `agent=False` leaves out `--agent`, for a command where it means something else, or
        nothing."""
        group, _, name = words.rpartition(" ")

        def register(function: Callable[..., None]) -> click.Command:
            command = click.command(name, cls=_Command, help=help)(click.pass_obj(function))
            command.params += shared_options(agent=agent)
            if group:
                self._groups[group].add_command(command)
            self.commands[group or name] = self._groups[group] if group else command
            return command

        return register


class _Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        ctx.obj.command = self
        first_word = ctx.find_root().invoked_subcommand
        ctx.obj.uses_login = first_word not in _WITHOUT_LOGIN
        if "TRACEPARENT" in os.environ and first_word not in _SERVERS:
            from handoff.gateway.telemetry.context import calling_from

            ctx.with_resource(calling_from(os.environ["TRACEPARENT"], os.environ.get("TRACESTATE")))
        return super().invoke(ctx)


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that were given, without the options that were left out, which click reports as None, False
    or an empty tuple."""
    return {
        name: [*map(_retyped, value)] if isinstance(value, tuple) else _retyped(value)
        for name, value in arguments.items()
        if value is not None and value is not False and value != ()
    }


def _retyped(value: Any) -> Any:
    """In an ASCII locale, Python hands over what was typed in UTF-8 as escaped bytes."""
    if isinstance(value, str) and not value.isascii():
        with suppress(UnicodeError):
            return value.encode(errors="surrogateescape").decode()
    return value


def shared_options(*, agent: bool) -> list[click.Parameter]:
    def option(*names: str, **details: Any) -> click.Option:
        return click.Option(names, expose_value=False, callback=_remember, **details)

    return [
        *(
            [option("--agent", metavar="AGENT", help="The agent that you act as; by default, HANDOFF_AGENT.")]
            if agent
            else []
        ),
        option("--project", metavar="PROJECT", help="A project's id or name; by default, HANDOFF_PROJECT."),
        option("--json", is_flag=True, help="Print the reply, or the error, as JSON on standard output."),
    ]


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value and option.name == "json":
        context.obj.as_json = True
    elif value:
        context.obj.flags[option.name] = _retyped(value)

"""The top command, and how each kind of failure ends it."""

import atexit
import gc
import re
import sys
from itertools import groupby
from typing import NoReturn

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.commands import FAMILIES
from handoff.adapters.cli.invocation import Invocation, shared_options
from handoff.gateway.base.errors import HandoffError, InvalidInput

_REFUSED, _MISUSE, _INTERRUPTED = 1, 2, 130
_RARE_COLLECTIONS = (50_000, 10, 10)  # Importing makes many objects and little garbage.
_EPILOG = """The reply goes to standard output, as UTF-8. Notes and errors go to standard error. Control characters
are printed as escapes, except by --json. Secrets are redacted before anything is sent.

The exit status is 0 when done, 1 when refused, 2 for misuse and 130 after Ctrl-C."""


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, families in groupby(FAMILIES, lambda family: family.heading):
            commands = [named for family in families for named in family.commands.items()]
            with formatter.section(heading):
                formatter.write_dl([(f"{name:<11}", command.get_short_help_str(66)) for name, command in commands])


@click.group(
    "handoff",
    cls=_Program,
    commands={name: command for family in FAMILIES for name, command in family.commands.items()},
    params=shared_options(agent=True),
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="handoff-gateway", message="handoff %(version)s")
def program() -> None:
    """Carry unfinished work from one agent to the next.

    \b
      handoff create HANDOFF.md
      handoff resume
      handoff complete REF "What came of it"

    REF is a handoff's code, name or id. Commands use the store on this machine, or the gateway of
    `handoff login` or HANDOFF_URL.
    """


def main(arguments: list[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    atexit.register(gc.freeze)  # Spares Python a last search for garbage, which outlasts the work of most commands.
    gc.set_threshold(*_RARE_COLLECTIONS)
    terminal.set_up_streams()
    run = Invocation()
    try:
        status = program.main(arguments, "handoff", standalone_mode=False, obj=run, windows_expand_args=False) or 0
    except (click.Abort, KeyboardInterrupt):
        status = _INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as bare:
        terminal.tell(bare.format_message())
        status = _MISUSE
    except click.UsageError as misuse:
        advice = f"See `{misuse.ctx.command_path if misuse.ctx else 'handoff'} --help`."
        # Parsing may have stopped before it came to --json.
        _report(InvalidInput(f"{_describe(misuse, arguments)}\n{advice}"), "--json" in arguments, None)
        status = _MISUSE
    except HandoffError as refusal:
        _report(refusal, run.as_json, run.command)
        status = _REFUSED
    except Exception as fault:
        from handoff.gateway.engine.faults import log_internal_error

        _report(log_internal_error(fault), run.as_json, None)
        status = _REFUSED
    sys.exit(status)


def _describe(misuse: click.UsageError, arguments: list[str]) -> str:
    """Click repeats the words that it could not use, escaped so that a secret would no longer be recognised."""
    from handoff.gateway.base.redaction import find_secrets

    message = misuse.format_message()
    for word in arguments:
        word = word.partition("=")[2] if re.match(r"--[\w-]+=", word) else word
        if find_secrets(word):
            message = message.replace(repr(word)[1:-1], "[a likely secret]").replace(word, "[a likely secret]")
    return message


def _report(error: HandoffError, as_json: bool, command: click.Command | None) -> None:
    if as_json:
        terminal.say_json({"code": error.code, "detail": error.message} | error.details)
        return
    sentence, *rest = error.message.split("\n")
    if command:
        sentence = re.sub(r"`(\w+)`", lambda word: f"`{_as_typed(word[1], command)}`", sentence)
    terminal.tell("\n".join([f"{error.code}: {sentence}", *rest, *getattr(error, "__notes__", ())]))


def _as_typed(word: str, command: click.Command) -> str:
    """The core names arguments and operations the same way for every door; here they are options and commands."""
    if any(f"--{word}" in parameter.opts for parameter in command.params):
        return f"--{word}"
    return f"handoff {word}" if word in program.commands else word

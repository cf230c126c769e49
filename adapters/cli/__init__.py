"""The `handoff` command. Modules here import little but click at their top, so that help appears at once."""

import sys
from typing import NoReturn

__all__ = ["main"]


def main(arguments: list[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    # A hook runs on every step of an agent, so it does not wait for click. Nor may a usage error's status block one.
    if arguments[:1] == ["hook"] and arguments[1:] and not {"-h", "--help"} & set(arguments):
        from handoff.adapters.harnesses.hooks.hook import run_hook

        run_hook(arguments[1:])
    from handoff.adapters.cli import program

    program.main(arguments)

"""Who is in a project, and ending someone's access altogether."""

import re
import sys
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.commands import admin
from handoff.adapters.cli.commands.access import family, show_page
from handoff.adapters.cli.invocation import Invocation

__all__ = ["family"]

_PROVIDERS_SUBJECT = re.compile(r".+~[0-9a-f]{12}")

_naming_members = inputs.options(
    click.argument("who", nargs=-1),
    click.option("--subject", multiple=True, metavar="NAME", help="A subject, even with an @. Repeatable."),
    click.option("--email", multiple=True, metavar="ADDRESS", help="An e-mail address. Repeatable."),
    click.option("--group", multiple=True, metavar="PROVIDER:GROUP", help="A provider's group. Repeatable."),
)


def _sorted_out(who: tuple[str, ...], arguments: dict[str, Any]) -> dict[str, Any]:
    from handoff.adapters.files.reading import decode

    words = [decode(sys.stdin.buffer.read()) if word == "-" else word for word in who]
    for name in filter(None, (name.strip() for word in words for name in re.split(r"[,;\r\n]", word))):
        arguments["email" if "@" in name and not _PROVIDERS_SUBJECT.fullmatch(name) else "subject"] += (name,)
    return arguments


def _table(page: Any) -> str:
    def source(member: Any) -> str:
        granted = [f"granted {member.granted_role}"] if member.granted_role else []
        groups = [f"{', '.join(member.groups)} until {views.when(member.groups_lapse_at)}"] if member.groups else []
        return "; ".join(granted + groups) or "-"

    rows = [(member.name, member.kind, member.role or "-", source(member)) for member in page.items]
    return views.table(("WHO", "KIND", "ROLE", "FROM"), rows) if rows else f"Nobody is in {page.project_id}."


@family.command("member add")
@_naming_members
@click.option("--role", metavar="ROLE", help="reader, writer (the default for a newcomer) or admin.")
def add_members(run: Invocation, who: tuple[str, ...], **arguments: Any) -> None:
    """Add people or groups to a project, or change their role.

    WHO is a subject or an e-mail address, or - to read one a line from standard input.
    """
    run.perform("member_add", _sorted_out(who, arguments), lambda page: f"In {page.project_id}:\n{_table(page)}")


@family.command("member list")
@inputs.paging_options
def list_members(run: Invocation, **arguments: Any) -> None:
    """List a project's members, invitations and groups, and where each role comes from."""
    show_page(run, "member_list", arguments, _table)


@family.command("member remove")
@_naming_members
def remove_members(run: Invocation, who: tuple[str, ...], **arguments: Any) -> None:
    """Remove people, invitations or groups from a project, and release the work that they hold.

    WHO is a subject or an e-mail address, or - to read one a line from standard input.
    """
    run.perform(
        "member_remove",
        _sorted_out(who, arguments),
        lambda page: f"Removed from {page.project_id}: {', '.join(member.name for member in page.items)}.",
    )


@admin.family.command("admin offboard")
@click.argument("subject", metavar="WHO")
@click.option("--undo", is_flag=True, help="Let them sign in again. Nothing that was ended comes back.")
def offboard(run: Invocation, **arguments: Any) -> None:
    """End a person's tokens, memberships, leases and share links, and refuse their sign-ins.

    WHO is a subject or a verified e-mail address. What they wrote stays.
    """

    def view(done: Any) -> str:
        if not done.offboarded:
            return f"{done.subject} may sign in again."
        return (
            f"Offboarded {done.subject}: ended {done.tokens} token(s) and {done.links} share link(s), "
            f"released {done.leases} lease(s), and removed them from {', '.join(done.projects) or 'no project'}."
        )

    run.uses_login = True  # The other `admin` commands need the store's key. This one goes where `member remove` does.
    run.perform("offboard", arguments, view)

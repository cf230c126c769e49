"""Callers, projects, members and tokens."""

import re
import sys
from collections.abc import Callable
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.commands import admin
from handoff.adapters.cli.invocation import Family, Invocation

family = Family(
    "Teams", project="Work with projects.", member="Decide who is in a project.", token="Make, list and revoke tokens."
)
__all__ = ["family"]

_PROVIDERS_SUBJECT = re.compile(r".+~[0-9a-f]{12}")

_naming_members = inputs.options(
    click.argument("who", nargs=-1),
    click.option("--subject", multiple=True, metavar="NAME", help="A subject, even with an @. Repeatable."),
    click.option("--email", multiple=True, metavar="ADDRESS", help="An e-mail address. Repeatable."),
    click.option("--expected-role", metavar="ROLE", help="Refuse unless this is their role now, or `none`."),
    click.option("--group", multiple=True, metavar="PROVIDER:GROUP", help="A provider's group. Repeatable."),
)


def show_page(run: Invocation, operation: str, arguments: dict[str, Any], view: Callable[[Any], str]) -> None:
    page = run.call(operation, arguments)
    run.show(page, view)
    run.advise(views.more(page.next_cursor))


@family.command("whoami")
def whoami(run: Invocation) -> None:
    """Show who you are, and your projects.

    Commands go to the gateway of HANDOFF_URL, else to that of `handoff login`, else to this machine's store as its
    owner. With HANDOFF_TOKEN you are that token's subject, and with no HANDOFF_URL it is for this machine's store.
    """

    def view(me: Any) -> str:
        gateway = run.settings.url or f"embedded, with its home at {run.settings.home}"
        who = {"Subject": me.subject, "Agent": me.agent, "Scopes": ", ".join(me.scopes), "Gateway": gateway}
        projects = [(project.project_id, project.role, project.kind, project.name) for project in me.projects]
        listed = (
            views.table(("PROJECT", "ROLE", "KIND", "NAME"), projects) if projects else "You are in no project yet."
        )
        return f"{views.labelled(who)}\n\n{listed}"

    run.perform("whoami", {}, view)


@family.command("project create")
@click.argument("name")
def create_project(run: Invocation, name: str) -> None:
    """Make a team's project. Only the owner may."""

    def view(made: Any) -> str:
        return f"Made project {made.project_id}. Add people with `handoff member add --project {made.project_id}`."

    run.perform("project_create", {"name": name}, view)


@family.command("project list")
@inputs.paging_options
def list_projects(run: Invocation, **arguments: Any) -> None:
    """List your projects. The owner sees every team's."""

    def view(page: Any) -> str:
        rows = [
            (
                each.project_id + " *" * (each.project_id == page.current),
                each.role or "-",
                each.kind,
                each.members,
                each.name,
            )
            for each in page.items
        ]
        return (
            views.table(("PROJECT", "ROLE", "KIND", "MEMBERS", "NAME"), rows) if rows else "You are in no project yet."
        )

    show_page(run, "project_list", arguments, view)


@family.command("project link")
@click.argument("project_id", required=False, metavar="PROJECT")
def link_project(run: Invocation, project_id: str | None) -> None:
    """Send this repository's handoffs to a project.

    A repository is known by its remote (origin, or else the first) and by its root commit, so every worktree,
    subfolder, clone and fork has the same project. So do repositories that began as copies of one history, until you
    link them to different projects.
    """
    from handoff.adapters.local.git import find_checkout

    if not (project_id := project_id or run.settings.project):
        raise click.UsageError("Name the project. `handoff whoami` lists yours.")
    if not (checkout := find_checkout()):
        raise click.UsageError("Git finds no repository here. Run this inside the one that you want to link.")
    run.perform(
        "project_link",
        {"project_id": project_id},
        lambda linked: f"Handoffs from {checkout.remote or checkout.name} now go to project {linked.project_id}.",
    )


@family.command("token create", agent=False)
@click.option("--subject", metavar="NAME", help="Whom it is for. Only the owner names someone else.")
@click.option("--name", metavar="TEXT", help="What it is for, to tell it apart in a list.")
@click.option("--agent", metavar="AGENT", help="The agent that it speaks for.")
@click.option("--role", metavar="ROLE", help="The role in the project: reader, writer (the default) or admin.")
@click.option("--scope", "scopes", multiple=True, metavar="SCOPE", help="Limit it, as in handoff:read. Repeatable.")
@click.option("--expires", "expires_at", metavar="WHEN", help="A time, or a span such as 30d.")
@click.option("--only-project", is_flag=True, help="It works in the project of --project, and in no other.")
@click.option("--send-only", is_flag=True, help="It sends work and follows its own, and does nothing else.")
@click.option("--parts-for", metavar="AGENT", help="For this remote agent, to make parts of its tasks and no more.")
def create_token(run: Invocation, **arguments: Any) -> None:
    """Make an API token and print it, this once.

    The owner makes them for anyone; with --project, that also makes the project and the membership if need be. Others
    make their own, which last 90 days unless --expires says otherwise.
    """
    run.perform("token_create", arguments, lambda made: made.token)


@family.command("token list")
@click.option("--subject", metavar="NAME", help="Only this subject's.")
@click.option("--kind", metavar="KIND", help="Only api tokens, or only each sign-in.")
@inputs.paging_options
def list_tokens(run: Invocation, **arguments: Any) -> None:
    """List your API tokens and sign-ins. The owner sees everyone's."""

    def row(token: Any) -> tuple[str, ...]:
        ends = views.when(token.expires_at) if token.expires_at else "never"
        limits = (token.only_project and f"(only {token.only_project})", token.send_only and "(send only)")
        about = (token.kind, token.subject, token.agent or "-", token.name or "-")
        return (token.token_id + " *" * token.current, *about, ends, " ".join([*token.scopes, *filter(None, limits)]))

    def view(page: Any) -> str:
        headings = ("ID", "KIND", "SUBJECT", "AGENT", "NAME", "EXPIRES", "SCOPES")
        return views.table(headings, map(row, page.items)) if page.items else "No token is in force."

    show_page(run, "token_list", arguments, view)


@family.command("token revoke")
@click.argument("token_id", required=False, metavar="ID")
@click.option("--subject", metavar="NAME", help="Revoke every token and sign-in of this subject.")
def revoke_token(run: Invocation, **arguments: Any) -> None:
    """End an API token or a sign-in, at once."""
    run.perform(
        "token_revoke", arguments, lambda ended: f"Revoked for {ended.subject}: {', '.join(ended.token_ids) or 'none'}."
    )


def _sorted_out(run: Invocation, who: tuple[str, ...], arguments: dict[str, Any]) -> dict[str, Any]:
    from handoff.adapters.common.member_lists import people_in
    from handoff.adapters.markdown.packets.reading import decode

    names: list[str] = []
    for word in who:
        if word != "-" and "<" not in word:
            names += re.split(r"[,;\r\n]", word)
            continue
        people = people_in(decode(sys.stdin.buffer.read() if word == "-" else word.encode(errors="replace")))
        names += people.names
        if people.left_out:
            run.advise(f"Left out, as not an address: {', '.join(people.left_out)}. Name a subject with --subject.")
    for name in filter(None, map(str.strip, names)):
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

    WHO is a subject or an e-mail address, or - to read a list from standard input: one a line, pasted from a mail
    program, or CSV with an `email` or `username` column. Up to 1,000 people are added, all or none.
    """
    run.perform("member_add", _sorted_out(run, who, arguments), lambda page: f"In {page.project_id}:\n{_table(page)}")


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
        _sorted_out(run, who, arguments),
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

"""Callers, projects and tokens."""

from collections.abc import Callable
from typing import Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family(
    "Teams", project="Work with projects.", member="Decide who is in a project.", token="Make, list and revoke tokens."
)


def show_page(run: Invocation, operation: str, arguments: dict[str, Any], view: Callable[[Any], str]) -> None:
    page = run.call(operation, arguments)
    run.show(page, view)
    run.advise(views.more(page.next_cursor))


@family.command("whoami")
def whoami(run: Invocation) -> None:
    """Show who you are, and your projects."""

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

    The link holds in every worktree, subfolder and clone.
    """
    from handoff.adapters.git import find_checkout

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
def create_token(run: Invocation, **arguments: Any) -> None:
    """Make an API token and print it, this once.

    The owner makes them for anyone; with --project, that also makes the project and the membership if need be. Others
    make their own, which last 90 days unless --expires says otherwise.
    """
    run.perform("token_create", arguments, lambda made: made.token)


@family.command("token list")
@click.option("--subject", metavar="NAME", help="Only this subject's.")
@inputs.paging_options
def list_tokens(run: Invocation, **arguments: Any) -> None:
    """List your API tokens and sign-ins. The owner sees everyone's."""

    def row(token: Any) -> tuple[str, ...]:
        ends = views.when(token.expires_at) if token.expires_at else "never"
        about = (token.kind, token.subject, token.agent or "-", token.name or "-")
        return (token.token_id + " *" * token.current, *about, ends, " ".join(token.scopes))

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

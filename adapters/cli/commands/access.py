"""Callers, projects and tokens."""

from typing import Any

import click

from handoff.adapters.cli import views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Access", project="Work with projects.", token="Make API tokens.")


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
@click.option("--subject", required=True, metavar="NAME", help="The person or service that it is for.")
@click.option("--agent", metavar="AGENT", help="The agent that it speaks for.")
@click.option("--role", metavar="ROLE", help="The role in the project: reader, writer (the default) or admin.")
@click.option("--scope", "scopes", multiple=True, metavar="SCOPE", help="Limit it, as in handoff:read. Repeatable.")
@click.option("--expires", "expires_at", metavar="WHEN", help="A time, or a span such as 90d. By default, never.")
def create_token(run: Invocation, **arguments: Any) -> None:
    """Make an API token and print it, this once.

    With --project, it also makes the project and the membership if need be.
    """
    run.perform("token_create", arguments, lambda made: made.token)

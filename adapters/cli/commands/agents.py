"""The agent directory."""

import json
import os
from functools import partial
from typing import IO, Any

import click

from handoff.adapters.cli import inputs, views
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Agents", agent="Keep the directory of agents that take work.")

_LONGEST_CREDENTIAL_FILE = 32 * 1024
_WHO = "A subject, an address, group:PROVIDER:GROUP or agent:NAME. Repeat it, or use commas."
_LISTS = ("callers", "workers", "approvers")
_URL_LISTS = ("instances", "confirmed_urls")
_LIMITS = ("max_active", "max_daily", "max_active_per_caller", "max_daily_per_caller")
_revision = click.option("--revision", metavar="REVISION", help="From `agent show`. Refuse if it has changed since.")


@family.command("agent add", agent=False)
@click.argument("name")
@click.argument("card_url", required=False)
@click.option("--description", metavar="TEXT", help="What it is for.")
@click.option("--skill", "skills", multiple=True, metavar="SKILL", help="Something that it can do. Repeatable.")
@click.option("--credential-env", metavar="VARIABLE", help="The variable that holds the remote agent's token.")
@click.option("--credential-file", type=click.File("rb"), help="The file that holds it, or - for standard input.")
@click.option("--header", metavar="NAME", help="Send it in this header instead of as a bearer token.")
@click.option(
    "--auth",
    type=click.Choice(["none", "static", "client_credentials", "token_exchange"]),
    help="How the gateway proves itself to a remote agent. none erases its credential.",
)
@click.option("--token-url", metavar="URL", help="Where the gateway asks for tokens.")
@click.option("--client-id", metavar="ID", help="The gateway's client there.")
@click.option("--client-secret-env", metavar="VARIABLE", help="The variable that holds that client's secret.")
@click.option("--client-secret-file", type=click.File("rb"), help="The file that holds it, or - for standard input.")
@click.option("--client-auth", type=click.Choice(["basic", "post"]), help="Send it in a Basic header, or in the form.")
@click.option("--audience", metavar="AUDIENCE", help="The audience to ask for. '' is none.")
@click.option("--resource", metavar="URI", help="The resource to ask for. '' is none.")
@click.option("--scope", multiple=True, metavar="SCOPE", help="A scope to ask for. Repeatable. '' is none.")
@click.option(
    "--confirm",
    "confirmed_urls",
    multiple=True,
    metavar="URL",
    help="An endpoint's origin or a token URL that its card may name. Repeatable. '' is none.",
)
@click.option(
    "--instance",
    "instances",
    multiple=True,
    metavar="CARD_URL",
    help="Another server that is this agent. Repeat it for all of them. '' is none.",
)
@click.option(
    "--secrets",
    type=click.Choice(["pass", "mask"]),
    help="Let secrets reach the other party of a conversation, or mask them. A new remote agent has pass.",
)
@click.option("--public/--no-public", default=None, help="Show its real card without a token, or only to members.")
@click.option("--callers", multiple=True, metavar="WHO", help=f"Who may send it work. {_WHO} * is every writer.")
@click.option("--workers", multiple=True, metavar="WHO", help="Who may act as it.")
@click.option("--tasks", type=click.Choice(["project", "caller"]), help="Who reads its tasks, besides it and admins.")
@click.option("--approval/--no-approval", default=None, help="A person lets each task through.")
@click.option("--approvers", multiple=True, metavar="WHO", help="Who may. With '', the project's admins.")
@click.option("--max-active", type=int, metavar="N", help="Live tasks at a time. 0 is no limit.")
@click.option("--max-daily", type=int, metavar="N", help="Tasks a day (UTC).")
@click.option("--max-active-per-caller", type=int, metavar="N", help="Live tasks at a time from one caller.")
@click.option("--max-daily-per-caller", type=int, metavar="N", help="Tasks a day from one caller.")
@_revision
def add_agent(run: Invocation, **arguments: Any) -> None:
    """Add an agent to the directory, or change it.

    With the URL of its card it is a remote A2A agent, and a running server delivers its handoffs to it.
    """
    for name in ("credential", "client_secret"):
        sources = arguments.pop(f"{name}_env"), arguments.pop(f"{name}_file")
        arguments[name] = _secret(f"--{name.replace('_', '-')}", *sources)
    arguments["scope"] = " ".join(arguments["scope"]) if arguments["scope"] else None
    arguments |= {name: list(filter(None, arguments[name])) for name in _URL_LISTS if arguments[name]}
    arguments |= {name: "false" for name in ("public", "approval") if arguments[name] is False}  # Not "left out".
    arguments |= {name: ",".join(arguments[name]).split(",") for name in _LISTS if arguments[name]}
    run.perform("agent_add", arguments, partial(_details, run))


@family.command("agent list", agent=False)
@click.argument("words", nargs=-1)
@inputs.paging_options
def list_agents(run: Invocation, words: tuple[str, ...], **arguments: Any) -> None:
    """Find agents by name or skill, or list them all."""

    def view(page: Any) -> str:
        rows = [
            (each.name, each.project_id, each.kind, _health(each), _load(each), _skills(each)) for each in page.items
        ]
        return views.table(("NAME", "PROJECT", "KIND", "STATUS", "HANDOFFS", "SKILLS"), rows) if rows else ""

    page = run.call("agent_list", {"query": " ".join(words) or None, **arguments})
    run.show(page, view)
    run.advise(views.more(page.next_cursor) if page.items else "No agent was found. `handoff agent add` adds one.")


@family.command("agent show", agent=False)
@click.argument("name")
def show_agent(run: Invocation, name: str) -> None:
    """Show an agent, with its last contact and last error."""
    run.perform("agent_get", {"name": name}, partial(_details, run))


@family.command("agent usage", agent=False)
@click.argument("name", required=False)
@click.option("--since", metavar="WHEN", help="A day, or a span such as 7d. By default 30d.")
@click.option("--until", metavar="WHEN", help="The last day.")
@click.option("--daily", is_flag=True, help="A row for each day (UTC).")
@inputs.paging_options
def report_usage(run: Invocation, **arguments: Any) -> None:
    """Report calls, failures, latency and tokens for each agent and caller. Admins see every caller."""
    headings = {"agent": "AGENT", "project_id": "PROJECT", "caller": "CALLER"} | (
        {"day": "DAY"} if arguments["daily"] else {}
    )
    headings |= {"calls": "CALLS", "completed": "COMPLETED", "failed": "FAILED", "mean_seconds": "MEAN S"}
    headings |= {"longest_seconds": "LONGEST S", "input_tokens": "TOKENS IN", "output_tokens": "OUT"}

    def view(page: Any) -> str:
        rows = [
            ["-" if (value := getattr(each, name)) is None else str(value) for name in headings] for each in page.items
        ]
        return views.table(tuple(headings.values()), rows) if rows else "No call to a listed agent in that time."

    page = run.call("agent_usage", arguments)
    run.show(page, view)
    run.advise(views.more(page.next_cursor))


@family.command("agent remove", agent=False)
@click.argument("name")
@_revision
def remove_agent(run: Invocation, **arguments: Any) -> None:
    """Take an agent out of the directory, and erase its credential."""
    run.perform("agent_remove", arguments, lambda gone: f"Removed {gone.name} from project {gone.project_id}.")


def _details(run: Invocation, agent: Any) -> str:
    from handoff.gateway.auth.agents.api import agent_path

    return views.labelled(
        {
            "Agent": f"{agent.name} ({agent.kind}, in {agent.project_id})",
            "Description": agent.description,
            "Skills": _skills(agent),
            "Handoff URL": run.gateway_url + agent_path(agent.project_id, agent.name) if agent.card_url else None,
            "Card": agent.card_url,
            **{f"Instance {each.id}": _instance(each) for each in agent.health},
            "Credential": "stored" if agent.has_credential else None,
            "Header": agent.header,
            "OAuth": f"{agent.auth} as {agent.client_id} ({agent.client_auth})" if agent.client_id else None,
            "Token URL": agent.token_url,
            **{name.title(): getattr(agent, name) for name in ("audience", "resource", "scope")},
            "Confirmed": ", ".join(agent.confirmed_urls or ()),
            "Caller audience": agent.caller_audience,
            "Secrets": "passed to the other party" if agent.secrets == "pass" else "masked",
            "Real card": "shown to anyone" if agent.public else "shown to members",
            **{
                name.title(): ", ".join(who) or "nobody" for name in _LISTS if (who := getattr(agent, name)) is not None
            },
            "Tasks": "hidden from other members" if agent.tasks else None,
            "Approval": "needed for each task" if agent.approval else None,
            "Limits": ", ".join(f"{name} {most}" for name in _LIMITS if (most := getattr(agent, name))),
            "Status": _health(agent),
            "Last contact": f"{agent.last_contact_at:%Y-%m-%d %H:%M} UTC" if agent.last_contact_at else None,
            "Last error": agent.last_error,
            "Handoffs": _load(agent),
            "Revision": agent.revision,
        }
    )


def _secret(flag: str, variable: str | None, file: IO[bytes] | None) -> str | None:
    if variable and file:
        raise click.UsageError(f"Give {flag}-env or {flag}-file, not both.")
    if variable and not os.environ.get(variable):
        raise click.UsageError(f"{flag}-env takes the name of a variable that is set, not the secret itself.")
    if file:
        content = file.read(_LONGEST_CREDENTIAL_FILE)
        return content.decode(json.detect_encoding(content), errors="replace")
    return os.environ[variable] if variable else None


def _health(agent: Any) -> str:
    if agent.kind == "local":
        return "listening" if agent.available else "no worker"
    failing = sum(not each.available for each in agent.health)
    return f"{failing} of {len(agent.health)} failing" if failing and agent.available else _reach(agent)


def _reach(remote: Any) -> str:
    return "failing" if remote.last_error else "reachable" if remote.last_contact_at else "not contacted yet"


def _instance(instance: Any) -> str:
    where = f"{instance.card_url}, " if instance.card_url else ""
    return f"{where}{_reach(instance)}{f': {instance.last_error}' if instance.last_error else ''}"


def _load(agent: Any) -> str:
    return ", ".join(f"{count} {state}" for state, count in agent.handoffs if count)


def _skills(agent: Any) -> str:
    return ", ".join(skill.name for skill in agent.skills)

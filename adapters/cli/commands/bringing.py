"""Taking one's unfinished work along to a team's gateway."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.base.errors import HandoffError, InvalidInput, NotFound, Unauthenticated, Unavailable

if TYPE_CHECKING:
    from handoff.gateway.base.settings import Settings
    from handoff.gateway.handoffs.api import Handoff

family = Family("Teams")


@family.command("bring", agent=False)
@click.argument("codes", nargs=-1, metavar="[CODE]...")
@click.option("--dry-run", is_flag=True, help="Only list the work on this machine.")
@inputs.yes_option
def bring(run: Invocation, codes: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Copy this machine's unfinished work to your gateway.

    Takes your live handoffs and drafts from the local store, or only those named. Drafts and private handoffs stay
    yours alone. The originals are kept, and a repeat copies nothing twice.
    """
    import asyncio

    from handoff.adapters.local.bringing import local_work

    if not run.settings.url:
        raise InvalidInput("You are using the store on this machine. First join a gateway: handoff setup --url URL")
    work = _chosen(asyncio.run(local_work(run.settings)), codes)
    rows = ((each.code, each.state, each.project_id, views.title(each)) for each in work)
    table = views.table(("HANDOFF", "STATE", "PROJECT", "GOAL"), rows) if work else "No unfinished work is stored here."
    if dry_run or not work:
        listed = [each.model_dump(mode="json", include={"code", "state", "project_id", "goal"}) for each in work]
        terminal.say_json({"items": listed}) if run.as_json else terminal.say(table)
        return
    if not yes and terminal.can_ask():
        terminal.tell(table)
        terminal.confirm(f"Copy these to {run.settings.url}, where your project's members can read the open ones?")
    outcomes = asyncio.run(_copy_all(run, work))
    if run.as_json:
        terminal.say_json({"items": outcomes})
    if any("error" in each for each in outcomes):
        raise click.exceptions.Exit(1)


def where_local_work_is(settings: Settings) -> list[str]:
    """For someone who has just joined a gateway."""
    from handoff.adapters.local.bringing import has_local_store

    if not has_local_store(settings):
        return []
    place = "the database of `database_url`" if settings.database_url else settings.home
    return [
        f"What you saved without a gateway stays in {place}, and agents are no longer offered it. "
        "To copy your unfinished handoffs and drafts to the gateway: handoff bring"
    ]


def _chosen(work: list[Handoff], codes: tuple[str, ...]) -> list[Handoff]:
    by_code = {each.code.replace("-", ""): each for each in work}
    wanted = {code.strip().replace("-", "").upper(): code for code in codes}
    if unknown := [code for plain, code in wanted.items() if plain not in by_code]:
        raise NotFound(f"No unfinished work here has the code {unknown[0]!r}. `handoff bring --dry-run` lists it.")
    return [by_code[plain] for plain in wanted] if codes else work


async def _copy_all(run: Invocation, work: list[Handoff]) -> list[dict[str, Any]]:
    """One that is refused holds up no other."""
    from handoff.adapters.local import bringing
    from handoff.adapters.local.backend import open_backend

    outcomes = []
    async with open_backend(run.settings, "cli") as gateway:
        for each in work:
            try:
                copy = await bringing.bring(gateway, each)
            except (Unauthenticated, Unavailable):
                raise
            except HandoffError as error:
                outcomes.append({"local_code": each.code, "error": error.message})
                run.advise(terminal.one_line(f"{each.code} was not copied: {error.message}"))
                continue
            outcomes.append({"local_code": each.code, "code": copy.code, "project_id": copy.project_id})
            if not run.as_json:
                terminal.say(terminal.one_line(f"{each.code} is {copy.code} in {copy.project_id}: {views.title(each)}"))
    return outcomes

"""Links: a read-only copy of a handoff for someone who has no account."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation
from handoff.gateway.base.errors import NotFound, Unavailable

if TYPE_CHECKING:
    from handoff.adapters.client.links import RevokeKey
    from handoff.gateway.sharing.api import Link

family = Family("Teams", link="See the links in force.")


@family.command("share")
@inputs.reference
@click.option("--expires", "--expires-in", "expires_in", metavar="SPAN", help="Such as 2h: 24h by default, 7d at most.")
@click.option("--via", metavar="URL", help="Put a copy on a gateway that takes anonymous links.")
@click.option("--preview", is_flag=True, help="Show what a link would disclose, and make none.")
@inputs.state_option
@inputs.yes_option
def share(run: Invocation, via: str | None, preview: bool, yes: bool, **asked: Any) -> None:
    """Make a read-only link to a handoff as it is now.

    Anyone who has the link can read it. On a terminal you see what it discloses, and are asked first.
    """
    from handoff.adapters.client import links
    from handoff.gateway.sharing.brief import write_brief

    asks, settings = not yes and terminal.can_ask(), run.settings
    if preview or via or asks:
        planned = run.call("share", asked | {"preview": True})
        disclosure = f"{write_brief(planned.shown)}\n{planned.audience}"
        if preview:
            run.show(planned, lambda _: disclosure)
            return
        if asks:
            terminal.tell("\n".join([disclosure, *planned.notices]))
            terminal.confirm(f"Send this copy to {via}, whose operator can read it too?" if via else "Make the link?")
        asked |= {"handoff_id": planned.handoff_id, "version": planned.version}  # Only what was shown is shared.
    if via:
        shared = links.post(settings.home, via.rstrip("/"), planned, asked["expires_in"])
    else:
        shared = run.call("share", asked)
        if settings.url:
            shared.reached_by(settings.url)
        elif not links.is_running(gateway := shared.url.rpartition("/s/")[0]):
            shared.notices.append(f"No server answers at {gateway}, so the link opens only once `handoff serve` runs.")
    run.advise(f"{shared.audience}\n")
    run.show(shared, lambda reply: reply.url)
    run.advise(f"\nTo continue in any agent, paste this:\n\n{shared.prompt}\n\nTo end it: handoff revoke {shared.code}")


@family.command("revoke")
@click.argument("reference", metavar="REF|LINK")
@click.option("--link", "--link-id", "link_id", metavar="ID", help="One of its links, from `handoff link list`.")
def revoke(run: Invocation, reference: str, link_id: str | None) -> None:
    """End one link, or all of a handoff's."""
    from handoff.adapters.client import links
    from handoff.gateway.sharing.api import Links

    keys, is_stored = links.revoke_keys(run.settings.home), True
    if address := links.parse(reference):
        link_id = address.link_id
    if link_id:
        keys = [kept for kept in keys if kept.link_id == link_id]
    elif keys:
        keys, is_stored = _copies_of(run, reference, keys)
    if address and not keys:
        if not (found := run.call("link_list", {"link_id": link_id}).items):
            raise NotFound("That link has ended, or was made with another gateway, account or machine.")
        reference = found[0].handoff_id
    ended = Links(items=[])
    if is_stored and not (link_id and keys):
        ended = run.call("revoke", {"handoff_id": reference, "link_id": link_id})
    ended.items += close_copies(run, keys, "Any other link is revoked." if not link_id else "Nothing was revoked.")
    count = len(ended.items)
    run.show(ended, lambda _: f"Revoked {count} link{'s' * (count > 1)}." if count else "No link was in force.")


def _copies_of(run: Invocation, reference: str, keys: list[RevokeKey]) -> tuple[list[RevokeKey], bool]:
    """Return a handoff's copies, and whether the gateway has the handoff. A copy can outlast it."""
    try:
        handoff_id = run.call("get", {"handoff_id": reference}).handoff_id
    except NotFound:
        typed = _plain(reference.strip())
        spelled = (kept for kept in keys for name in (kept.code, kept.handoff_id) if _plain(name) == typed)
        if not (orphans := list(spelled)):
            raise
        return orphans, False
    return [kept for kept in keys if kept.handoff_id == handoff_id], True


def _plain(name: str | None) -> str | None:
    return name and name.replace("-", "").lower()


def close_copies(run: Invocation, keys: list[RevokeKey], done: str) -> list[Link]:
    """End copies on other gateways. If any stays open, the error says what is `done`, and how to finish."""
    from handoff.adapters.client import links

    ended, still_open = links.withdraw_all(run.settings.home, keys)
    if still_open:
        each = (
            f"The copy at {kept.gateway} is still open, until {views.when(kept.expires_at)}: {reason} "
            f"To close it: handoff revoke {kept.code or kept.handoff_id} --link {kept.link_id}"
            for kept, reason in still_open
        )
        raise Unavailable("\n".join([done, *each]), open_links=[kept.link_id for kept, _ in still_open])
    return ended


@family.command("link list")
@click.argument("handoff_id", required=False, metavar="[REF]")
@inputs.paging_options
def list_links(run: Invocation, **arguments: Any) -> None:
    """List the links in force, newest first, with the copies that this machine put on other gateways."""
    from handoff.adapters.client import links
    from handoff.gateway.sharing.api import Links

    keys, is_stored = [] if arguments["cursor"] else links.revoke_keys(run.settings.home), True
    if keys and arguments["handoff_id"]:
        keys, is_stored = _copies_of(run, arguments["handoff_id"], keys)
    page = run.call("link_list", arguments) if is_stored else Links(items=[])
    page.items += [kept.describe() for kept in keys]
    page.items.sort(key=lambda link: link.created_at, reverse=True)
    headings = ("ID", "HANDOFF", "VERSION", "MADE BY", "EXPIRES")
    rows = [
        (
            link.link_id,
            link.code or link.handoff_id,
            str(link.version or ""),
            f"you, via {link.via}" if link.via else link.created_by,
            views.when(link.expires_at),
        )
        for link in page.items
    ]
    run.show(page, lambda _: views.table(headings, rows) if rows else "No links. Make one with `handoff share REF`.")
    run.advise(views.more(page.next_cursor))


def resume_link(run: Invocation, reference: str | None, budget: int | None) -> bool:
    """Print a link's brief. False if the reference is no link. The brief is framed here, since the link's gateway may
    be anyone's."""
    if not reference or "/s/" not in reference:
        return False
    from handoff.adapters.client import links
    from handoff.adapters.local.checkout import warnings_for
    from handoff.gateway.handoffs.brief import MIN_BUDGET
    from handoff.gateway.sharing.brief import as_handoff, write_brief

    if not (address := links.parse(reference)):
        return False
    if budget is not None and budget < MIN_BUDGET:
        raise click.UsageError(f"--budget must be at least {MIN_BUDGET}.")
    shared = links.read(address)
    shared.notices = []
    brief = write_brief(shared, budget, warnings_for(as_handoff(shared)).warnings)
    if run.as_json:
        terminal.say_json(shared.model_dump(mode="json", exclude_none=True) | {"brief": brief})
    else:
        terminal.say(brief)
    run.advise("A link is read-only: nothing was taken, and its sender will not hear how the work ends.")
    return True

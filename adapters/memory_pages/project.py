"""The one project that a command is about. Without one, a listing would mix all of the caller's projects."""

from handoff.adapters.git import find_checkout
from handoff.adapters.memory_pages.report import Send
from handoff.gateway.access.caller import OWNER
from handoff.gateway.errors import InvalidInput
from handoff.gateway.operations import OPERATIONS


async def project_here(send: Send, of_pages: frozenset[str] = frozenset()) -> str | None:
    """That of the folder's pages, else the one that a new record would go to. None while that does not exist."""
    current: str | None = (await send(OPERATIONS["project_list"], {"limit": 1})).current
    if of_pages and current not in of_pages:
        if current or len(of_pages) > 1:
            raise InvalidInput(
                f"The pages here belong to {', '.join(sorted(of_pages))}. Say so with --project, or use another folder."
            )
        return min(of_pages)
    if current:
        return current
    identity, in_repository = await send(OPERATIONS["whoami"], {}), find_checkout() is not None
    if in_repository and identity.subject == OWNER:
        return None
    teams = [str(each.project_id) for each in identity.projects if each.kind == "team"]
    if len(teams) > 1:
        raise InvalidInput(f"You are in several projects, so name one with --project: {', '.join(teams[:20])}.")
    own = [str(each.project_id) for each in identity.projects if each.kind == "personal" and not in_repository]
    return next(iter(teams + own), None)

"""Where a session works. Looking never makes a project."""

from pathlib import PurePosixPath

from handoff.gateway.access import projects
from handoff.gateway.access.models import Project
from handoff.gateway.call import Call
from handoff.gateway.errors import ProjectNotFound
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.request import Request


def project_here(call: Call, request: Request) -> Project | None:
    """The project that a save from here would go to, if it exists yet."""
    try:
        if project := projects.current(call, request):
            return project
    except ProjectNotFound:
        if call.caller.is_owner:  # Their first save makes it.
            return None
        raise
    if request.repository and call.caller.is_owner:
        return None
    own = projects.memberships(call)
    teams = [project for project in own if project.kind == projects.TEAM]
    return teams[0] if len(teams) == 1 else next((each for each in own if each.kind == projects.PERSONAL), None)


def same_place(saved: Workspace | None, here: Workspace | None) -> bool:
    """For a project that holds the work of many folders. Work that names no place fits any."""
    if saved is None or here is None:
        return True
    if saved.repo:
        return _last_part(saved.repo) == _last_part(here.repo or here.cwd or saved.repo)
    if saved.cwd and here.cwd:
        return _path(here.cwd).is_relative_to(_path(saved.cwd))
    return True


def _path(text: str) -> PurePosixPath:
    return PurePosixPath(text.replace("\\", "/"))


def _last_part(repo: str) -> str:
    return _path(repo).name.casefold().removesuffix(".git")

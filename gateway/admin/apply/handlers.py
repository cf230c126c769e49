"""Applying a declaration in one transaction, through the handlers of the single operations; and exporting one."""

import asyncio
from contextlib import suppress
from typing import Any, NamedTuple

from handoff.gateway.admin.apply import agents, entries, members, webhooks
from handoff.gateway.admin.apply.api import APPLY, APPLY_EXPORT, Applied, ApplyRequest, Configuration
from handoff.gateway.admin.apply.entries import Place
from handoff.gateway.admin.apply.run import Run
from handoff.gateway.auth import projects
from handoff.gateway.auth.api import Project, ProjectRequest
from handoff.gateway.base.caller import OWNER, Scope
from handoff.gateway.base.errors import Ambiguous, Forbidden, HandoffError, InvalidInput, ProjectNotFound, TooLarge
from handoff.gateway.base.models import Request
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.engine.handlers import handles, orchestrates

_PARTS = ("members", "agents", "webhooks")


class _Declared(NamedTuple):
    place: Place
    name: str
    members: list[members.Entry] | None
    """None leaves them to be looked after in some other way."""
    agents: list[agents.Entry]
    webhooks: list[webhooks.Entry]


class _Rehearsed(HandoffError):
    """Ends a dry run. Like any refusal, it undoes what was written."""


@orchestrates(APPLY)
async def apply(context: AsyncContext, request: ApplyRequest) -> Applied:
    settings: Settings = context.shared(_settings_of)
    declared = await asyncio.to_thread(_check, Place(("projects",), context.notices), request.projects, settings)
    try:
        return await context.run(_apply, Runs.SCAN, declared)  # It takes the lock only if something differs.
    except _Rehearsed as rehearsed:
        context.notices += rehearsed.details["notices"]
        reply: Applied = rehearsed.details["reply"]
        return reply


def _settings_of(gateway: Any) -> Any:
    return gateway.settings


def _check(top: Place, given: dict[str, Any], settings: Settings) -> list[_Declared]:
    declared, room = [], settings.max_items
    for key, value in given.items():
        place = top / key
        parts = entries.table(place, value, _PARTS)
        if (room := room - 1 - sum(len(part) for part in parts.values() if isinstance(part, dict | list))) < 0:
            problem = f"there are more than {settings.max_items:,} entries (max_items). Apply fewer projects at a time."
            raise place.mistake(problem, TooLarge, limit="max_items")
        declared.append(
            _Declared(
                place,
                entries.request(place, ProjectRequest, {"name": key}, settings).name,
                members.declared(place / "members", parts["members"], settings) if "members" in parts else None,
                agents.declared(place / "agents", parts.get("agents", {}), settings),
                webhooks.declared(place / "webhooks", parts.get("webhooks", []), settings),
            )
        )
    return declared


def _apply(call: Call, request: ApplyRequest, declared: list[_Declared]) -> Applied:
    reply = Applied(dry_run=request.dry_run)
    notices: list[str] = call.effects.notices
    for each in _chosen(call, request, declared):
        with each.place.blamed(for_fields=False):
            project = _find(call, each.name)
            project_id = (project or _make(call, each.name)).project_id
            if project_id in reply.project_ids:
                raise InvalidInput(f"project {project_id} is declared twice. Put its parts under one name.")
            _require_admin(call, project_id)
        reply.project_ids.append(project_id)
        run = Run(call, project_id, request.prune, reply)
        if not project:
            run.did("add", "project", project_id)
        if each.members is not None:
            members.apply(run, each.place / "members", each.members)
        if projects.may(call, Scope.ADMIN, project_id):
            agents.apply(run, each.place / "agents", each.agents)
            webhooks.apply(run, each.place / "webhooks", each.webhooks)
        elif each.agents or each.webhooks:
            problem = f'only its admins set its agents and webhooks. List `{OWNER} = "admin"` among its members.'
            raise each.place.mistake(problem, Forbidden, scope=Scope.ADMIN)
    if request.dry_run and isinstance(call, Write):
        if call.trace:
            call.trace.start_over()
        raise _Rehearsed("", reply=reply, notices=[f"If applied: {notice}" for notice in notices])
    return reply


def _chosen(call: Call, request: ApplyRequest, declared: list[_Declared]) -> list[_Declared]:
    if not (name := request.project_id):
        return declared
    project = _find(call, name) if call.caller.is_owner else projects.named(call, name)
    chosen = [each for each in declared if each.name == name or (project and _find(call, each.name) == project)]
    if not chosen:
        raise InvalidInput("project_id: no such project is declared. Name one that is, or none.", field="project_id")
    if others := len(declared) - len(chosen):
        call.add_notice(f"Only project {name} was asked for, so {others} other project(s) were left out.")
    return chosen


def _require_admin(call: Call, project_id: str) -> None:
    try:
        if not call.caller.is_owner:
            projects.require(call, Scope.ADMIN, project_id)
    except Forbidden as refusal:
        refusal.details |= {"rule": "role", "project_id": project_id}  # These put it in that project's trail.
        raise


def _find(call: Call, name: str) -> Project | None:
    with suppress(ProjectNotFound):
        return projects.named(call, name, projects.overseen(call))
    return None


def _make(call: Call, name: str) -> Project:
    if call.caller.is_owner:
        return projects.named_or_made(call.writing(), name)
    try:
        return projects.named(call, name)
    except ProjectNotFound as absent:
        raise ProjectNotFound(f"{absent.message} Only the owner makes projects.", **absent.details) from None


@handles(APPLY_EXPORT)
def export(call: Call, request: Request) -> Configuration:
    listed = projects.overseen(call)
    if request.project_id:
        listed = [projects.named(call, request.project_id, listed)]
        _require_admin(call, listed[0].project_id)
    exported = {}
    for project in listed:
        project_id, is_admin = project.project_id, projects.may(call, Scope.ADMIN, project.project_id)
        if not (is_admin or call.caller.is_owner):
            continue
        parts: dict[str, Any] = {}
        if project.kind != projects.PERSONAL:
            parts["members"] = members.export(call, project_id)
        if is_admin:
            found = {"agents": agents.export(call, project_id), "webhooks": webhooks.export(call, project_id)}
            parts |= {name: part for name, part in found.items() if part}
        else:
            call.add_notice(f"You are no admin of {project_id}, so its agents and webhooks are left out.")
        if request.project_id or project.kind == projects.TEAM or parts not in ({}, {"members": {OWNER: "admin"}}):
            exported[_key(call, project)] = parts
    return Configuration(projects=exported)


def _key(call: Call, project: Project) -> str:
    """Its name, which makes the same project on another gateway, unless that could mean another one here."""
    with suppress(Ambiguous):
        if _find(call, project.name) == project:
            return project.name
    return project.project_id

"""Projects and membership. A project is only ever looked up among the caller's own, unless the owner asks."""

import difflib
import re
import secrets
from typing import Any, TypeVar

from sqlalchemy import Text, bindparam, case, delete, exists, func, literal_column, select

from handoff.gateway.auth.agents import policy, presence
from handoff.gateway.auth.api import (
    PROJECT_CREATE,
    PROJECT_LINK,
    PROJECT_LIST,
    WHOAMI,
    Identity,
    Linked,
    LinkRequest,
    ListedProject,
    NewProject,
    Project,
    ProjectRequest,
    Projects,
)
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.caller import ROLE_SCOPES, Role, Scope, highest
from handoff.gateway.base.errors import Ambiguous, Conflict, Forbidden, InvalidInput, ProjectNotFound
from handoff.gateway.base.models import Paged, Repository, Request
from handoff.gateway.base.paging import page_size, read_cursor, write_cursor
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import MemberRow, ProjectRow, RepositoryRow, table_of

TEAM, PERSONAL, REPOSITORY = "team", "personal", "repository"

_projects, _members, _repositories = (table_of(row) for row in (ProjectRow, MemberRow, RepositoryRow))
_is_caller = _members.c.subject == bindparam("subject")

ONLY_PROJECT = bindparam("only_project", type_=Text)
IS_UNLIMITED = literal_column("''") == ONLY_PROJECT
CALLERS_PROJECTS = select(_members.c.project_id).where(
    _is_caller, IS_UNLIMITED | (_members.c.project_id == ONLY_PROJECT)
)
"""Part of every query on a project's records. It takes the caller's `parameters`."""

_MEMBERSHIPS = Query(
    lambda: (
        select(_projects.c.id, _projects.c.name, _projects.c.kind, _members.c.role)
        .join_from(_members, _projects)
        .where(_is_caller)
        .order_by(_projects.c.id)
    ),
    cached=True,
)
_MEMBER = Query(lambda: select(_members).where(_is_caller, _members.c.project_id == bindparam("project_id")))
_DISMISS = Query(lambda: delete(_members).where(_is_caller, _members.c.project_id == bindparam("project_id")))
_PROJECT = Query(lambda: select(_projects).where(_projects.c.id == bindparam("id")))
_SHARED = Query(lambda: select(_projects).where(_projects.c.kind != PERSONAL).order_by(_projects.c.id))
_SIZE = Query(lambda: select(func.count()).select_from(_members).where(_members.c.project_id == bindparam("id")))
_others = _members.alias("others").c
_SHARED_WITH = Query(
    lambda: (
        select(_projects.c.id)
        .join_from(_members, _projects)
        .where(
            _is_caller,
            (_projects.c.kind == TEAM)
            | exists().where(_others.project_id == _projects.c.id, _others.subject != _members.c.subject),
        )
        .order_by(_projects.c.id)
    )
)
_LINKS = Query(
    lambda: (
        select(_repositories)
        .join(_members, _members.c.project_id == _repositories.c.project_id)
        .where(_repositories.c.key == bindparam("key"), _is_caller)
        .order_by(
            case((_repositories.c.linked_by == bindparam("subject"), -_repositories.c.seq), else_=_members.c.created_at)
        )
    )
)
Item = TypeVar("Item")


def memberships(call: Call) -> list[Project]:
    return call.cached(_load_memberships)


def _load_memberships(call: Call) -> list[Project]:
    return [
        Project(project_id=project_id, name=name, kind=kind, role=role)
        for project_id, name, kind, role in call.tx.tuples(_MEMBERSHIPS, subject=call.caller.subject)
        if call.caller.only_project in (None, project_id)
    ]


def shared_with(call: Call, subject: str) -> list[str]:
    """Return the subject's projects that are a team's, or have other members."""
    return [project_id for (project_id,) in call.tx.tuples(_SHARED_WITH, subject=subject)]


def may(call: Call, scope: Scope, project_id: str) -> bool:
    return any(own.project_id == project_id and call.caller.may(scope, own.role) for own in memberships(call))


def require(call: Call, scope: Scope, project_id: str) -> None:
    if not may(call, scope, project_id):
        role = next(role for role in Role if scope in ROLE_SCOPES[role])
        raise Forbidden(
            f"This needs the {role} role in project {project_id} and a token with the {scope} scope. "
            "Ask a project admin.",
            scope=scope,
        )
    if scope in (Scope.HANDOFF_WRITE, Scope.MEMORY_WRITE) and (agent := borrowed_name(call, project_id)):
        if not agent.subject:
            raise policy.not_listed(call, agent, "workers", f"act as {agent.name}")
        raise Forbidden(
            f"{call.caller.agent} is a remote agent of project {project_id}, and nobody else may act under its name. "
            "Use another agent name, or a token that names another."
        )


def borrowed_name(call: Call, project_id: str) -> AgentRow | None:
    """Return the agent whose name the caller uses, if they may not act as it."""
    agent = presence.find(call, project_id, call.caller.agent) if call.caller.agent else None
    is_own = agent is None or (agent.subject in (None, call.caller.subject) and policy.may_work(call, agent))
    return None if is_own else agent


def overseen(call: Call) -> list[Project]:
    """The caller's projects, and for the owner all others that are not personal. This gives no right to read them."""
    own = memberships(call)
    joined = {project.project_id for project in own}
    rows = call.tx.rows(ProjectRow, _SHARED) if call.caller.is_owner else []
    others = [row for row in rows if row.id not in joined]
    return own + [Project(project_id=row.id, name=row.name, kind=row.kind, role=Role.ADMIN) for row in others]


def named(call: Call, name: str, among: list[Project] | None = None) -> Project:
    among = among or memberships(call)
    if project := _find(among, name):
        return project
    ids = [project.project_id for project in among]
    near = difflib.get_close_matches(_slug(name), ids, n=5) or ids[:10]
    choices = f"Did you mean {', '.join(near)}?" if near else "Check the name, or ask a project admin to add you."
    raise ProjectNotFound(f"You are in no project of that name. {choices}", field="project_id", projects=near)


def current(call: Call, request: Request) -> Project | None:
    """The project that the request names, else that of the caller's git repository."""
    if project_id := request.project_id or call.caller.only_project:
        return named(call, project_id)
    for key in request.repository.keys if request.repository else ():
        if link := call.tx.row(RepositoryRow, _LINKS, key=key, subject=call.caller.subject):
            return named(call, link.project_id)
    return None


def destination(write: Write, request: Request, *, must_choose: bool) -> Project:
    """Where a new handoff goes. `must_choose` refuses to guess for a caller in several projects."""
    if request.project_id and write.caller.is_owner:
        return named_or_made(write, request.project_id)
    project = current(write, request)
    if request.repository and not request.project_id and not write.caller.only_project:
        if project is None and write.caller.is_owner:
            project = _make(write, request.repository.name, REPOSITORY)
        if project and project.kind == REPOSITORY:
            _link(write, request.repository, project, again=False)  # It may have gained a commit or a remote.
    if project:
        return project
    teams = [project for project in memberships(write) if project.kind == TEAM]
    shared = [] if teams else [each for each in memberships(write) if _is_shared_repository(write, each)]
    if len(shared) == 1 and not request.repository:  # Another repository's work is not theirs.
        return shared[0]
    if len(teams) == 1:
        return teams[0]
    if teams and must_choose:
        ids = [project.project_id for project in teams]
        raise InvalidInput(
            f"You are in several projects, so name one as project_id: {', '.join(ids[:20])}.",
            field="project_id",
            projects=ids[:20],
        )
    if teams and not any(write.caller.may(Scope.HANDOFF_WRITE, project.role) for project in teams):
        return teams[0]  # A reader is refused, not sent off to a project that nobody else can see.
    if must_choose or getattr(request, "target_agent", None) or getattr(request, "assignee", None):
        others = ", ".join(project.project_id for project in (*teams, *shared)[:20])
        advice = f"To share it, name one of these as project_id: {others}." if others else "You share no project yet."
        write.add_notice(f"This went to your personal project, which nobody else can see. {advice}")
    return _personal(write)


def _is_shared_repository(call: Call, project: Project) -> bool:
    return project.kind == REPOSITORY and call.tx.value(_SIZE, id=project.project_id) > 1


def is_repositorys_to_be(write: Write, request: Request) -> bool:
    """Whether the owner names a project that does not exist yet, and that their repository would be given."""
    name, repository = request.project_id, request.repository
    is_alike = name and repository and write.caller.is_owner and _slug(name) == _slug(repository.name)
    return bool(name and is_alike and not _find(overseen(write), name))


def named_or_made(write: Write, name: str) -> Project:
    """Return the project with this name. For the owner, naming a project is enough to make it."""
    if project := _find(overseen(write), name):
        return project
    if _slug(name) == PERSONAL:
        return _personal(write)
    near = difflib.get_close_matches(_slug(name), [project.project_id for project in memberships(write)], cutoff=0.75)
    project = _make(write, name, TEAM)
    also = f" You also have {', '.join(near)}." if near else ""
    write.add_notice(f"Made project {project.project_id}.{also}", first=True)
    return project


def find_member(call: Call, project_id: str, subject: str) -> MemberRow | None:
    return call.tx.row(MemberRow, _MEMBER, subject=subject, project_id=project_id)


def grant(write: Write, project_id: str, subject: str, role: Role) -> None:
    """Give the subject at least this role, for good."""
    member = find_member(write, project_id, subject)
    now, granted, due_at = (member.role, member.granted_role, member.due_at) if member else (None, None, None)
    set_role(write, project_id, subject, highest(now, role), granted_role=highest(granted, role), due_at=due_at)


def set_role(write: Write, project_id: str, subject: str, role: Role | None, **columns: Any) -> None:
    member = find_member(write, project_id, subject)
    before = (member.role, member.granted_role) if member else (None, None)
    if role is None:
        if member:
            dismiss(write, project_id, subject)
        return
    if member:
        write.tx.update(MemberRow, member, role=role, **columns)
    else:
        place = {"subject": subject, "project_id": project_id, "created_at": write.tx.now}
        write.tx.insert(MemberRow, new_row(MemberRow, role=role, **place, **columns))
    if (role, columns.get("granted_role", before[1])) != before:
        write.uncache(_load_memberships)
        write.record("member_set", None, {"member": subject, "role": role}, project_id=project_id)


def dismiss(write: Write, project_id: str, subject: str) -> None:
    write.tx.run(_DISMISS, subject=subject, project_id=project_id)
    write.uncache(_load_memberships)
    write.record("member_remove", None, {"member": subject}, project_id=project_id)


@handles(WHOAMI)
def whoami(call: Call, request: Request) -> Identity:
    caller = call.caller
    run = [own.project_id for own in memberships(call) if own.kind == TEAM and own.role == Role.ADMIN]
    if run and Scope.ADMIN not in caller.scopes and not (caller.token_agent or caller.only_project or caller.only_for):
        call.add_notice(
            f"You are an admin of {', '.join(run[:5])}, but this token lacks the admin scope. "
            "The gateway's owner can make you one that has it."
        )
    return Identity(
        subject=caller.subject, agent=caller.agent, scopes=sorted(caller.scopes), projects=memberships(call)
    )


@handles(PROJECT_CREATE)
def create_project(write: Write, request: ProjectRequest) -> NewProject:
    if not write.caller.is_owner:
        raise Forbidden("Only the gateway's owner makes team projects. Ask them to run `handoff project create`.")
    if _slug(request.name) == PERSONAL:
        raise InvalidInput("name: everyone's own project is called that. Choose another.", field="name")
    if taken := _find(overseen(write), request.name):
        raise Conflict(f"Project {taken.project_id} has that name. Choose another, or use `handoff member add`.")
    return NewProject(**vars(_make(write, request.name, TEAM)))


@handles(PROJECT_LIST)
def list_projects(call: Call, request: Paged) -> Projects:
    listed, roles = overseen(call), {own.project_id: own.role for own in memberships(call)}
    here = named(call, request.project_id, listed) if request.project_id else current(call, request)
    page, cursor = one_page(call, request, "p", listed)
    items = [
        ListedProject(
            **each.model_dump(exclude={"role"}),
            role=roles.get(each.project_id),
            members=call.tx.value(_SIZE, id=each.project_id),
        )
        for each in page
    ]
    return Projects(items=items, current=here.project_id if here else None, next_cursor=cursor)


@handles(PROJECT_LINK)
def link_repository(write: Write, request: LinkRequest) -> Linked:
    project = (named_or_made if write.caller.is_owner else named)(write, request.project_id)
    require(write, Scope.HANDOFF_WRITE, project.project_id)
    _link(write, request.repository, project, again=True)
    write.record("project_link", None, {}, project_id=project.project_id)
    return Linked(**vars(project))


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.casefold()).strip("-")[:60] or "project"


def _find(own: list[Project], name: str) -> Project | None:
    if exact := next((project for project in own if project.project_id == name), None):
        return exact
    slug = _slug(name)
    alike = [project for project in own if slug in (project.project_id, _slug(project.name))]
    if len(alike) > 1:
        ids = [project.project_id for project in alike]
        raise Ambiguous(f"Several projects have that name. Give the id: {', '.join(ids)}.", projects=ids)
    return alike[0] if alike else None


def _personal(write: Write) -> Project:
    return next((own for own in memberships(write) if own.kind == PERSONAL), None) or _make(write, PERSONAL, PERSONAL)


def _make(write: Write, name: str, kind: str) -> Project:
    # Anyone but the owner always gets a suffix, so that an id never tells them which projects exist.
    project_id = _slug(name)
    plain = write.caller.is_owner
    while not plain or write.tx.row(ProjectRow, _PROJECT, id=project_id):
        project_id, plain = f"{_slug(name)}-{secrets.token_hex(3)}", True
    write.tx.insert(ProjectRow, new_row(ProjectRow, id=project_id, name=name, kind=kind, created_at=write.tx.now))
    write.record("project_create", None, {"kind": kind}, project_id=project_id)
    if kind == TEAM and not any(project.kind == TEAM for project in memberships(write)):
        write.add_notice(
            f"{project_id} is your only team project, so what you save outside a repository now goes there. "
            f"To keep something to yourself, name the project `{PERSONAL}`."
        )
    grant(write, project_id, write.caller.subject, Role.ADMIN)
    return Project(project_id=project_id, name=name, kind=kind, role=Role.ADMIN)


def _link(write: Write, repository: Repository, project: Project, *, again: bool) -> None:
    """A caller's own newest link counts, else that of the project they joined first: nobody can divert their work."""
    for key in repository.keys:
        links = write.tx.rows(RepositoryRow, _LINKS, key=key, subject=write.caller.subject)
        link = next((link for link in links if link.project_id == project.project_id), None)
        seq = write.tx.last_seq + 1
        if link and again:
            write.tx.update(RepositoryRow, link, seq=seq, linked_by=write.caller.subject)
        elif again or not links:
            write.tx.insert(
                RepositoryRow,
                new_row(RepositoryRow, key=key, project_id=project.project_id, seq=seq, linked_by=write.caller.subject),
            )


def one_page(call: Call, request: Paged, kind: str, items: list[Item]) -> tuple[list[Item], str | None]:
    (start,) = read_cursor(request.cursor, kind, 0)
    end = start + page_size(request.limit, 100, call.settings)
    return items[start:end], write_cursor(kind, end) if len(items) > end else None

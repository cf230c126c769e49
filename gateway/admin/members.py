"""A project's admins decide who is in it: by subject, by invitation, or by a provider's group."""

from typing import Literal

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth import people, projects, tokens
from handoff.gateway.auth.api import (
    MEMBER_ADD,
    MEMBER_LIST,
    MEMBER_REMOVE,
    AboutMembers,
    Member,
    MemberRequest,
    Members,
    Project,
)
from handoff.gateway.auth.people import BARRED, EMAIL, GROUP
from handoff.gateway.auth.projects import one_page
from handoff.gateway.auth.tables import AdmissionRow, AgentRow
from handoff.gateway.base.caller import OWNER, ROLE_SCOPES, Role, Scope, highest
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, NotFound, StateChanged
from handoff.gateway.base.models import Paged, Request, to_time
from handoff.gateway.delivery.outbox.records import note_webhooks_left
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.lifecycle import HELD, Action
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.transitions import NO_HOLDER, move
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, MemberRow, table_of

_KINDS: dict[str, Literal["invitation", "group", "barred"]] = {EMAIL: "invitation", GROUP: "group", BARRED: "barred"}

_members, _agents = table_of(MemberRow), table_of(AgentRow)
_IN_PROJECT = Query(
    lambda: select(_members).where(_members.c.project_id == bindparam("project_id")).order_by(_members.c.subject)
)
_HELD = Query(
    lambda: select(handoffs).where(
        handoffs.c.project_id == bindparam("project_id"),
        or_(*(handoffs.c.state == state for state in HELD)),
        handoffs.c.holder == bindparam("subject"),
    )
)
_REMOTE_AGENT = Query(lambda: select(_agents.c.name).where(_agents.c.subject == bindparam("subject")))
_REMOTE_AGENTS = Query(lambda: select(_agents.c.subject).where(_agents.c.project_id == bindparam("project_id")))


@handles(MEMBER_ADD)
def add(write: Write, request: MemberRequest) -> Members:
    project_id, before = _begin(write, request)
    subjects, invited = _resolve(write, request)
    _check_expected(write, request, project_id, subjects, invited)
    admitted = []
    for kind, key in [*((EMAIL, email) for email in invited), *((GROUP, key) for key in dict.fromkeys(request.group))]:
        earlier = people.admission(write, kind, key, project_id)
        role = request.role or highest(earlier.role if earlier else None) or Role.WRITER
        people.admit(write, kind, key, project_id, role)
        write.record(f"{_KINDS[kind]}_set", None, {kind: key, "role": role}, project_id=project_id)
        admitted.append(Member(kind=_KINDS[kind], name=key, role=role))
    for person in people.in_groups(write, request.group):
        people.apply_groups(write, person)
    for subject in subjects:
        people.refuse_offboarded(write, subject)
        granted = before[subject].granted_role if subject in before else None
        role = request.role or highest(granted) or Role.WRITER
        if subject == write.caller.subject and not write.caller.is_owner and highest(role, granted) != granted:
            raise Forbidden("Your role comes from a group, and lapses with it. Only another admin can make it lasting.")
        people.assign(write, project_id, subject, role)
    after = _finish(write, project_id, before, request)

    mapped = _mapped_groups(write, project_id)
    added = [_describe(write, after[subject], mapped) for subject in subjects]
    if raised := [member.name for member in added if member.role != member.granted_role]:
        write.add_notice(f"Groups still give a higher role to {some(raised)}.")
    if unknown := [subject for subject in subjects if not is_known(write, subject)]:
        hint = people.address_hint(unknown[0])
        write.add_notice(f"No token or sign-in belongs to {some(unknown)} yet. The owner can make a token.{hint}")
    promoted = [each for each in subjects if each in before and before[each].role != after[each].role == request.role]
    if request.role and (short := [each for each in promoted if _tokens_fall_short(write, each, request.role)]):
        write.add_notice(
            f"No token of {some(short)} has the scopes of the {request.role} role. The owner can make a new one."
        )
    providers = [provider.name for provider in write.settings.providers]
    if providers and (stray := [group for group in request.group if group.partition(":")[0] not in providers]):
        write.add_notice(f"Nobody can be in {some(stray)}: a group starts with {' or '.join(providers)} here.")
    if invited:
        write.add_notice("No mail is sent. An invitation is taken up at the first sign-in with that address.")
    return Members(project_id=project_id, items=added + admitted)


@handles(MEMBER_REMOVE)
def remove(write: Write, request: AboutMembers) -> Members:
    project_id, before = _begin(write, request)
    subjects, invited = _resolve(write, request)
    _check_expected(write, request, project_id, subjects, invited)
    mapped, removed, effects = _mapped_groups(write, project_id), [], []
    for subject in subjects:
        would_return = bool(people.groups_of(people.find(write, subject)) & mapped)
        if subject in before:
            projects.dismiss(write, project_id, subject)
            note_webhooks_left(write, project_id, subject)
        elif not would_return:
            raise _absent(subject, project_id, people.address_hint(subject))
        elif released := release_leases(write, project_id, subject):  # Their groups have lapsed, but not their hold.
            write.add_notice(f"Released {released} handoff(s) that {subject} held.")
            effects.append(_taken_back(subject, released))
        if would_return:
            _bar(write, project_id, subject)
        removed.append(Member(kind="barred" if would_return else "member", name=subject))
    for kind, key in [*((EMAIL, email) for email in invited), *((GROUP, key) for key in dict.fromkeys(request.group))]:
        if not people.admission(write, kind, key, project_id):
            raise _absent(key, project_id)
        people.withdraw(write, kind, key, project_id)
        write.record(f"{_KINDS[kind]}_remove", None, {kind: key}, project_id=project_id)
        removed.append(Member(kind=_KINDS[kind], name=key))
    for person in people.in_groups(write, request.group):
        people.apply_groups(write, person)
    _finish(write, project_id, before, request, *effects)
    if barred := [member.name for member in removed if member.kind == "barred"]:
        write.add_notice(f"Groups would bring back {some(barred)}, now barred until added again.")
    return Members(project_id=project_id, items=removed)


@handles(MEMBER_LIST)
def list_members(call: Call, request: Paged) -> Members:
    """List a project's members. Every member sees the members and groups. Only admins see who is invited or barred."""
    project_id = _project(call, request).project_id
    is_admin = call.caller.is_owner or projects.may(call, Scope.ADMIN, project_id)
    ways_in = [row for row in people.admissions_to(call, project_id) if is_admin or row.kind == GROUP]
    mapped = _mapped_groups(call, project_id)
    listed = [_describe(call, row, mapped) for row in _roster(call, project_id).values()]
    listed += [Member(kind=_KINDS[row.kind], name=row.key, role=highest(row.role)) for row in ways_in]
    if is_admin and not request.cursor:
        names = {member.name for member in listed}
        if away := [row for row in people.in_groups(call, list(mapped), or_lapsed=True) if row.subject not in names]:
            call.add_notice(
                f"Not listed: {len(away)} whose groups were last confirmed over an hour ago. They are back at their "
                "next sign-in, unless you remove them by `email`."
            )
    items, cursor = one_page(call, request, "m", listed)
    return Members(project_id=project_id, items=items, next_cursor=cursor)


def granted(call: Call, project_id: str) -> dict[str, str]:
    """Return the role that each subject has whatever their groups. Remote agents are left out."""
    remote = {subject for (subject,) in call.tx.tuples(_REMOTE_AGENTS, project_id=project_id)}
    roster = _roster(call, project_id).values()
    return {row.subject: row.granted_role for row in roster if row.granted_role and row.subject not in remote}


def withdraw_roles(write: Write, project_id: str, subjects: list[str]) -> None:
    """Take away the roles that were given by name. Unlike `remove`, this leaves them what their groups give."""
    _, before = _begin(write, Request(project_id=project_id))
    mapped, in_groups = _mapped_groups(write, project_id), []
    for subject in subjects:
        person, member = people.find(write, subject), before[subject]
        if person and member.due_at:
            projects.set_role(write, project_id, subject, Role(member.role), granted_role=None)
            people.apply_groups(write, person)
        else:
            projects.dismiss(write, project_id, subject)
        if people.groups_of(person) & mapped:
            in_groups.append(subject)
    if in_groups:
        write.add_notice(f"Groups still give a role to {some(in_groups)}. To keep them out, list them as barred.")
    _finish(write, project_id, before)


def bar(write: Write, project_id: str, subject: str) -> None:
    """Remove the subject if they are a member, and keep any group from bringing them in."""
    _, before = _begin(write, Request(project_id=project_id))
    if subject in before:
        projects.dismiss(write, project_id, subject)
    else:
        release_leases(write, project_id, subject)  # Their groups may have lapsed, but not their hold.
    _bar(write, project_id, subject)
    _finish(write, project_id, before)


def _bar(write: Write, project_id: str, subject: str) -> None:
    people.admit(write, BARRED, subject, project_id, None)
    write.record("member_bar", None, {"member": subject}, project_id=project_id)


def release_leases(write: Write, project_id: str, subject: str) -> int:
    held = write.tx.rows(HandoffRow, _HELD, project_id=project_id, subject=subject)
    for row in held:
        move(write, row, Action.RELEASE, {"member": subject, "admin_override": True}, **NO_HOLDER)
    return len(held)


def has_admin(call: Call, project_id: str) -> bool:
    return any(member.role == Role.ADMIN for member in _roster(call, project_id).values())


def is_known(call: Call, subject: str) -> bool:
    return subject == OWNER or bool(people.find(call, subject)) or tokens.ever_had_token(call.tx, subject)


def refuse_remote_agent(call: Call, subject: str) -> None:
    if call.tx.value(_REMOTE_AGENT, subject=subject):
        raise InvalidInput(f"{subject} is a remote agent. Use `handoff agent add|remove`.", field="subject")


def _project(call: Call, request: Request) -> Project:
    overseen = projects.overseen(call)
    if request.project_id:
        return projects.named(call, request.project_id, overseen)
    teams = [project for project in overseen if project.kind == projects.TEAM]
    if project := projects.current(call, request) or (teams[0] if len(teams) == 1 else None):
        return project
    raise InvalidInput("project_id: name the project. `handoff project list` shows yours.", field="project_id")


def _begin(write: Write, request: Request) -> tuple[str, dict[str, MemberRow]]:
    project = _project(write, request)
    if not write.caller.is_owner:
        projects.require(write, Scope.ADMIN, project.project_id)
    elif not projects.may(write, Scope.ADMIN, project.project_id):
        write.record("project_administer", None, {"admin_override": True}, project_id=project.project_id)
    if project.kind == projects.PERSONAL:
        raise InvalidInput("A personal project has one member. Name a team's project.", field="project_id")
    return project.project_id, _roster(write, project.project_id)


def _check_expected(
    call: Call, request: AboutMembers, project_id: str, subjects: list[str], invited: list[str]
) -> None:
    if request.expected_role is None:
        return
    found: list[tuple[str, MemberRow | AdmissionRow | None]] = [
        *((subject, projects.find_member(call, project_id, subject)) for subject in subjects),
        *((email, people.admission(call, EMAIL, email, project_id)) for email in invited),
        *((group, people.admission(call, GROUP, group, project_id)) for group in request.group),
    ]
    for name, row in found:
        if (role := row.role if row else "none") != request.expected_role:
            now = f"now has the {role} role in" if row else "is no longer in"
            raise StateChanged(f"{name} {now} {project_id}, so nothing was changed.", role=role)


def _finish(
    write: Write, project_id: str, before: dict[str, MemberRow], asked: AboutMembers | None = None, *effects: str
) -> dict[str, MemberRow]:
    """Whoever may no longer write gives back what they hold. An effect that is not confirmed undoes the transaction."""
    said = list(effects)
    if not has_admin(write, project_id):
        if not write.caller.is_owner:
            raise Conflict(f"That would leave {project_id} without an admin. Make someone else its admin first.")
        write.add_notice(f"{project_id} has no admin now. Only you can add one.")
        if any(member.role == Role.ADMIN for member in before.values()):
            said.append(f"{project_id} is left without an admin.")
    after = _roster(write, project_id)
    losers = [subject for subject in before if _writes(before[subject]) and not _writes(after.get(subject))]
    held = {subject: count for subject in losers if (count := release_leases(write, project_id, subject))}
    if held:
        write.add_notice(f"Released {sum(held.values())} handoff(s) that they held.")
        said.append(_taken_back(some(list(held)), sum(held.values())))
    if asked:
        own = _own_loss(write, project_id, before.get(write.caller.subject), after.get(write.caller.subject))
        others = [member for subject, member in before.items() if subject != write.caller.subject]
        if gone := [member.subject for member in others if member.subject not in after]:
            said.insert(0, f"This ends the access of {some(gone)} to {project_id}.")
        lowered = [each for each in others if each.subject in after and _is_lower(after[each.subject], each)]
        if lowered and not (asked.expected_role and not asked.group):  # Else that is just what was asked for.
            changes = [f"{each.subject} from {each.role} to {after[each.subject].role}" for each in lowered]
            said.insert(0, f"This lowers the role of {some(changes)}.")
        write.announce(asked, own, evident=said)
    return after


def _own_loss(call: Call, project_id: str, was: MemberRow | None, now: MemberRow | None) -> list[str]:
    if was is None or (now and not _is_lower(now, was)):
        return []
    loss = f"You give up the {was.role} role in {project_id}" if now else f"You leave {project_id}, and cannot read it"
    if call.caller.is_owner:
        return [f"{loss}. To undo that: `handoff member add {OWNER} --role {was.role} --project {project_id}`."]
    return [f"{loss}. Only another admin or the gateway's owner can undo that."]


def _taken_back(holders: str, count: int) -> str:
    return f"This releases {count} handoff(s) held by {holders}, for someone else to take."


def _is_lower(now: MemberRow, was: MemberRow) -> bool:
    return highest(now.role, was.role) != now.role


def _tokens_fall_short(call: Call, subject: str, role: Role) -> bool:
    """A person who signs in at a provider gets every scope."""
    held = tokens.scopes_held(call.tx, subject)
    return bool(held) and not people.find(call, subject) and not ROLE_SCOPES[role] <= held


def _writes(member: MemberRow | None) -> bool:
    return member is not None and member.role != Role.READER


def _resolve(call: Call, request: AboutMembers) -> tuple[list[str], list[str]]:
    """The subjects, with those who have verified an address that was given; and the other addresses."""
    for subject in request.subject:
        refuse_remote_agent(call, subject)
    known = {email: people.with_email(call, email) for email in request.email}
    subjects = [*request.subject, *(person.subject for person in known.values() if person)]
    return list(dict.fromkeys(subjects)), [email for email, person in known.items() if not person]


def _roster(call: Call, project_id: str) -> dict[str, MemberRow]:
    return {row.subject: row for row in call.tx.rows(MemberRow, _IN_PROJECT, project_id=project_id)}


def _mapped_groups(call: Call, project_id: str) -> set[str]:
    return {row.key for row in people.admissions_to(call, project_id) if row.kind == GROUP}


def _describe(call: Call, row: MemberRow, mapped: set[str]) -> Member:
    return Member(
        kind="member",
        name=row.subject,
        role=Role(row.role),
        granted_role=highest(row.granted_role),
        groups=sorted(people.groups_of(people.find(call, row.subject)) & mapped) if row.due_at else [],
        groups_lapse_at=to_time(row.due_at) if row.due_at else None,
    )


def _absent(name: str, project_id: str, hint: str = "") -> NotFound:
    return NotFound(f"{name} is not in {project_id}, so nothing was changed. `handoff member list` shows who is.{hint}")


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")

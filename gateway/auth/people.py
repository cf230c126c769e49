"""People and machine clients whom an identity provider vouches for, and the roles that their groups give them."""

import hashlib
import json
import re

from sqlalchemy import bindparam, delete, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents.policy import GROUPS_LAST_AT_MOST, PERSON, confirmed_groups, groups_lapse_at
from handoff.gateway.auth.api import VOUCH, Vouched, VouchedFor
from handoff.gateway.auth.tables import AdmissionRow, PersonRow
from handoff.gateway.base.caller import Caller, Role, highest
from handoff.gateway.base.errors import Ambiguous, Conflict, Unauthenticated, Unavailable
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles, when_due
from handoff.gateway.store.sql import Query, Transaction, new_row
from handoff.gateway.store.tables import MemberRow, table_of

EMAIL, GROUP, BARRED = "email", "group", "barred"
ACCESS_ENDED = "Your access to this gateway has been ended. Ask its owner."

_FRESH_ENOUGH = 60 * SECOND

_people, _admissions, _members = (table_of(row) for row in (PersonRow, AdmissionRow, MemberRow))
_keyed = (_admissions.c.kind == bindparam("kind"), _admissions.c.key == bindparam("key"))
_BY_IDENTITY = Query(
    lambda: select(_people).where(
        _people.c.issuer == bindparam("issuer"), _people.c.provider_subject == bindparam("provider_subject")
    )
)
_BY_EMAIL = Query(lambda: select(_people).where(_people.c.email == bindparam("email")).order_by(_people.c.subject))
_CONFIRMED = Query(lambda: select(_people).where(_people.c.confirmed_at > bindparam("since")))
_IN_PROJECT = Query(
    lambda: (
        select(_admissions)
        .where(_admissions.c.project_id == bindparam("project_id"))
        .order_by(_admissions.c.kind.desc(), _admissions.c.key)
    )
)
_ADMISSIONS = Query(lambda: select(_admissions).where(*_keyed))
_GROUPS = Query(lambda: select(_admissions).where(_admissions.c.kind == GROUP))
_WITHDRAW = Query(lambda: delete(_admissions).where(*_keyed, _admissions.c.project_id == bindparam("project_id")))
_MEMBERSHIPS = Query(lambda: select(_members).where(_members.c.subject == bindparam("subject")))
_LAPSED = Query(lambda: select(_members).where(_members.c.due_at <= bindparam("now")))


def find(call: Call, subject: str) -> PersonRow | None:
    return call.tx.row(PersonRow, PERSON, subject=subject)


def with_email(call: Call, email: str, *, offboarded: bool = False) -> PersonRow | None:
    """Look up who has this verified address. An address can pass to someone else, or be verified by two providers. Then
    it is not guessed who is meant."""
    found = [row for row in call.tx.rows(PersonRow, _BY_EMAIL, email=email) if bool(row.offboarded_at) == offboarded]
    if len(found) > 1:
        subjects = [row.subject for row in found]
        raise Ambiguous(f"Several people have verified {email}. Give the subject: {', '.join(subjects)}.")
    return found[0] if found else None


def address_hint(name: str) -> str:
    """Return advice to add to an error for someone who gave an address where a subject belongs."""
    return (
        " For a person who signs in with that address, give it as `email`." if "@" in name and "~" not in name else ""
    )


def in_groups(call: Call, groups: list[str], *, or_lapsed: bool = False) -> list[PersonRow]:
    since = 0 if or_lapsed else call.tx.now - GROUPS_LAST_AT_MOST
    confirmed = call.tx.rows(PersonRow, _CONFIRMED, since=since) if groups else []
    return [person for person in confirmed if confirmed_groups(person, 0 if or_lapsed else call.tx.now) & set(groups)]


def groups_of(person: PersonRow | None) -> set[str]:
    """Return a person's groups, as last confirmed, however long ago."""
    return set(json.loads(person.groups)) if person else set()


def is_offboarded(tx: Transaction, subject: str) -> bool:
    person = tx.row(PersonRow, PERSON, subject=subject)
    return bool(person and person.offboarded_at)


def refuse_offboarded(call: Call, subject: str) -> None:
    if is_offboarded(call.tx, subject):
        raise Conflict(f"{subject} has been offboarded. The owner can undo that: `handoff admin offboard --undo`.")


def memberships_of(call: Call, subject: str) -> list[MemberRow]:
    return call.tx.rows(MemberRow, _MEMBERSHIPS, subject=subject)


def admissions_to(call: Call, project_id: str) -> list[AdmissionRow]:
    return call.tx.rows(AdmissionRow, _IN_PROJECT, project_id=project_id)


def admission(call: Call, kind: str, key: str, project_id: str) -> AdmissionRow | None:
    return next((row for row in admissions(call, kind, key) if row.project_id == project_id), None)


def admit(write: Write, kind: str, key: str, project_id: str, role: Role | None) -> None:
    withdraw(write, kind, key, project_id)
    place = {"kind": kind, "key": key, "project_id": project_id}
    write.tx.insert(AdmissionRow, new_row(AdmissionRow, **place, role=role, created_at=write.tx.now))


def admissions(call: Call, kind: str, key: str) -> list[AdmissionRow]:
    return call.tx.rows(AdmissionRow, _ADMISSIONS, kind=kind, key=key)


def withdraw(write: Write, kind: str, key: str, project_id: str) -> None:
    write.tx.run(_WITHDRAW, kind=kind, key=key, project_id=project_id)


@handles(VOUCH)
def vouch(call: Call, request: Vouched) -> VouchedFor:
    """Runs for every request with a provider's token, so it writes only when it learns something."""
    person = call.tx.row(PersonRow, _BY_IDENTITY, issuer=request.issuer, provider_subject=request.provider_subject)
    person = person or _enrol(call.writing(), request)
    if person.offboarded_at:
        raise Unauthenticated(ACCESS_ENDED)
    if request.groups is not None:
        _confirm_groups(call, person, request.groups, min(request.confirmed_at, call.tx.now), request.valid_for)
    email = (request.email or "").lower() or None
    if email and email != person.email:
        call.writing().tx.update(PersonRow, person, email=email)
    for invitation in admissions(call, EMAIL, email) if email else ():
        withdraw(call.writing(), EMAIL, invitation.key, invitation.project_id)
        withdraw(call.writing(), BARRED, person.subject, invitation.project_id)
        projects.grant(call.writing(), invitation.project_id, person.subject, Role(invitation.role or Role.READER))
        apply_groups(call.writing(), person)
    return VouchedFor(subject=person.subject)


def _confirm_groups(call: Call, person: PersonRow, named: list[str], confirmed_at: int, valid_for: int) -> None:
    groups, changes = dump_json(sorted(set(named))), dict[str, str | int]()
    is_news = groups != person.groups or confirmed_at > person.confirmed_at + _FRESH_ENOUGH
    if is_news and confirmed_at >= person.confirmed_at:  # An old token cannot bring a group back.
        changes |= {"groups": groups, "confirmed_at": confirmed_at}
    until = confirmed_at + min(valid_for, GROUPS_LAST_AT_MOST)
    if until > max(groups_lapse_at(person), call.tx.now):
        changes["groups_until"] = until
    if changes:
        call.writing().tx.update(PersonRow, person, **changes)
        apply_groups(call.writing(), person)


def apply_groups(write: Write, person: PersonRow) -> None:
    """Bring the person's memberships in line with the groups that the provider last confirmed."""
    given = _given_by_groups(write, person)
    granted = {row.project_id: row.granted_role for row in memberships_of(write, person.subject)}
    for project_id in sorted(given.keys() | granted.keys()):
        role = highest(given.get(project_id), granted.get(project_id))
        due_at = groups_lapse_at(person) if project_id in given else None
        projects.set_role(write, project_id, person.subject, role, due_at=due_at)


def assign(write: Write, project_id: str, subject: str, role: Role) -> None:
    """Give exactly this role for good, and lift any bar. Groups may still give a higher one."""
    withdraw(write, BARRED, subject, project_id)
    person = find(write, subject)
    given = _given_by_groups(write, person).get(project_id) if person else None
    due_at = groups_lapse_at(person) if person and given else None
    projects.set_role(write, project_id, subject, highest(role, given), granted_role=role, due_at=due_at)


def _given_by_groups(call: Call, person: PersonRow) -> dict[str, Role | None]:
    groups = confirmed_groups(person, call.tx.now)
    barred = {row.project_id for row in admissions(call, BARRED, person.subject)}
    given: dict[str, Role | None] = {}
    for mapping in call.tx.rows(AdmissionRow, _GROUPS):
        if mapping.key in groups and mapping.project_id not in barred:
            given[mapping.project_id] = highest(given.get(mapping.project_id), mapping.role)
    return given


def confirm_roles(tx: Transaction, caller: Caller) -> None:
    """Raise if a role that the caller's groups gave has run out, and is still stored."""
    if any(member.subject == caller.subject for member in tx.rows(MemberRow, _LAPSED, now=tx.now)):
        raise Unavailable("One of your roles has run out, and the store cannot be written just now. Try again.")


@when_due("members")
def lapse_groups(write: Write) -> None:
    for member in write.tx.rows(MemberRow, _LAPSED, now=write.tx.now):
        projects.set_role(write, member.project_id, member.subject, highest(member.granted_role), due_at=None)


def _enrol(write: Write, request: Vouched) -> PersonRow:
    """The subject is readable, so that provenance names the person, and its suffix ties it to issuer and subject."""
    suffix = hashlib.sha256(f"{request.issuer} {request.provider_subject}".encode()).hexdigest()[:12]
    name = re.sub(r"[^\w.@+-]+", "-", request.email or request.name or request.provider_subject).lower()[:100]
    identity = {"issuer": request.issuer, "provider_subject": request.provider_subject}
    person = new_row(
        PersonRow, subject=f"{name}~{suffix}", **identity, groups="[]", confirmed_at=0, created_at=write.tx.now
    )
    write.tx.insert(PersonRow, person)
    write.record("person_create", None, {"member": person.subject, "issuer": request.issuer})
    return person

"""A project's `members`: the roles that were given by name, by invitation and to groups, and who is barred."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from handoff.gateway.admin import members
from handoff.gateway.admin.apply import entries
from handoff.gateway.admin.apply.entries import Place
from handoff.gateway.admin.apply.run import Run, compare
from handoff.gateway.auth import people, projects
from handoff.gateway.auth.api import AboutMembers, MemberRequest
from handoff.gateway.auth.people import BARRED, EMAIL, GROUP
from handoff.gateway.base.caller import OWNER, Role, Scope
from handoff.gateway.base.errors import Conflict
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Call, Write

SUBJECT = "subject"
_ROLES = (Role.ADMIN, Role.WRITER, Role.READER, BARRED)
"""In the order in which they are given, so that a new admin comes before an old one goes."""
_AT_ONCE = 100
"""As many groups as `member_add` and `member_remove` take."""


class Who(NamedTuple):
    kind: str
    """The argument of `member_add` that names them."""
    name: str

    def __str__(self) -> str:
        return self.name if _read(self.name) == self else f"{self.kind}:{self.name}"


class Entry(NamedTuple):
    place: Place
    who: Who
    role: str


def declared(place: Place, value: Any, settings: Settings) -> list[Entry]:
    found = []
    for key, role in entries.table(place, value).items():
        if role not in _ROLES:
            hint = " A name with a dot in it goes in quotes." if isinstance(role, dict) else ""
            raise (place / key).mistake(f'give "admin", "writer", "reader" or "barred".{hint}')
        kind, name = _read(key)
        asked = entries.request(place / key, AboutMembers, {kind: [name]}, settings, for_fields=False)
        found.append(Entry(place / key, Who(kind, getattr(asked, kind)[0]), role))
    return found


def _read(key: str) -> Who:
    kind, colon, name = key.partition(":")
    if colon and kind in (SUBJECT, GROUP):
        return Who(kind, name)
    return Who(EMAIL if "@" in key and "~" not in key else SUBJECT, key)  # A provider's people have a ~.


def export(call: Call, project_id: str) -> dict[str, str]:
    listed = sorted(_present(call, project_id).items(), key=lambda pair: (_ROLES.index(pair[1]), pair[0].name))
    return {str(who): role for who, role in listed}


def _present(call: Call, project_id: str) -> dict[Who, str]:
    roles = {Who(SUBJECT, subject): role for subject, role in members.granted(call, project_id).items()}
    for row in people.admissions_to(call, project_id):
        roles[Who(SUBJECT if row.kind == BARRED else row.kind, row.key)] = row.role or BARRED
    return roles


def apply(run: Run, place: Place, listed: list[Entry]) -> None:
    present, wanted = _present(run.call, run.project_id), _resolved(run.call, listed)
    had_admin = members.has_admin(run.call, run.project_id)
    changed = {who: entry for who, entry in wanted.items() if present.get(who) != entry.role}
    for role in _ROLES:
        _give(run, place, role, {who: entry for who, entry in changed.items() if entry.role == role})
    for who, entry in changed.items():
        before = {"role": present[who]} if who in present else {}
        run.did("change" if before else "add", "member", str(entry.who), fields=compare(before, {"role": entry.role}))
        if who.kind == EMAIL and members.is_known(run.call, who.name):
            entry.place.tell(f'This invites an address. For the subject of that name, write "subject:{who.name}".')
    caller = Who(SUBJECT, run.call.caller.subject)
    unlisted = {who for who in present.keys() - wanted.keys() if present[who] != BARRED} - {Who(SUBJECT, OWNER)}
    if caller in unlisted:
        place.tell("You are not listed. You keep your role, since nobody is removed by their own apply.")
    leaving = sorted(unlisted - {caller})
    if run.prune:
        _remove(run, place, leaving)
    for who in leaving:
        run.removes("remove", "member", str(who), fields=compare({"role": present[who]}, {}))
    if had_admin and not members.has_admin(run.call, run.project_id):
        raise place.mistake(f"that would leave {run.project_id} without an admin. List one.", Conflict)


def _resolved(call: Call, listed: list[Entry]) -> dict[Who, Entry]:
    """An address stands for the person who has verified it, once there is one."""
    wanted: dict[Who, Entry] = {}
    for entry in listed:
        with entry.place.blamed(for_fields=False):
            person = people.with_email(call, entry.who.name) if entry.who.kind == EMAIL else None
        who = Who(SUBJECT, person.subject) if person else entry.who
        if who in wanted:
            raise entry.place.mistake(f"this is the same member as {wanted[who].place.path[-1]}. List them once.")
        if entry.role == BARRED and who.kind != SUBJECT:
            raise entry.place.mistake("only a subject, or an address that someone has signed in with, can be barred.")
        wanted[who] = entry
    return wanted


def _give(run: Run, place: Place, role: str, changed: dict[Who, Entry]) -> None:
    """Most go in one call, since each call reads the whole roster. Those that can affect the caller go singly."""
    together = []
    for who, entry in changed.items():
        if who.kind == SUBJECT:
            with entry.place.blamed(for_fields=False):
                members.refuse_remote_agent(run.call, who.name)
                if role != BARRED:
                    people.refuse_offboarded(run.call, who.name)
        if role == BARRED or who.kind == GROUP or who.name == run.call.caller.subject:
            with _staying_admin(run, entry.place) as write:
                if role == BARRED:
                    members.bar(write, run.project_id, who.name)
                else:
                    members.add(write, _request(run, role, [who]))
        else:
            together.append(who)
    for start in range(0, len(together), _AT_ONCE):
        with run.changing(place, for_fields=False) as write:
            members.add(write, _request(run, role, together[start : start + _AT_ONCE]))


def _remove(run: Run, place: Place, leaving: list[Who]) -> None:
    ways_in = [who for who in leaving if who.kind != SUBJECT]
    for start in range(0, len(ways_in), _AT_ONCE):
        with _staying_admin(run, place) as write:
            members.remove(write, _request(run, None, ways_in[start : start + _AT_ONCE]))
    if subjects := [who.name for who in leaving if who.kind == SUBJECT]:
        with run.changing(place, for_fields=False) as write:
            members.withdraw_roles(write, run.project_id, subjects)


def _request(run: Run, role: str | None, whom: list[Who]) -> MemberRequest:
    names = {kind: [who.name for who in whom if who.kind == kind] for kind in (SUBJECT, EMAIL, GROUP)}
    return MemberRequest.model_validate({"project_id": run.project_id, "role": role, **names})


@contextmanager
def _staying_admin(run: Run, place: Place) -> Iterator[Write]:
    with run.changing(place, for_fields=False) as write:
        was_admin = projects.may(write, Scope.ADMIN, run.project_id)
        yield write
        if was_admin and not projects.may(write, Scope.ADMIN, run.project_id):
            raise Conflict(f"that would end your own admin role in {run.project_id}. Have another admin apply it.")

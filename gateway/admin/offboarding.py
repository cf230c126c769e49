"""Ending everything that lets one person in, in one transaction."""

from sqlalchemy import bindparam, or_, select

from handoff.gateway.admin import members, tokens
from handoff.gateway.auth import people, projects
from handoff.gateway.auth.api import OFFBOARD, Offboarded, OffboardRequest
from handoff.gateway.auth.tables import PersonRow
from handoff.gateway.auth.tokens import revoke_all_of
from handoff.gateway.base.caller import OWNER
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound
from handoff.gateway.delivery.outbox.records import note_webhooks_left
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.ids import person_keys
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.sharing import links
from handoff.gateway.store.sql import Query, any_of, spread

_HOLDS_IN = Query(
    lambda: (
        select(handoffs.c.project_id)
        .where(or_(*(handoffs.c.state == state for state in HELD)), handoffs.c.holder == bindparam("subject"))
        .distinct()
    )
)
_ASSIGNED_IN = Query(
    lambda: select(handoffs.c.project_id).where(
        handoffs.c.state == State.OPEN, any_of(handoffs.c.assignee_key, "person", 2), open_to_its_project()
    )
)


@handles(OFFBOARD)
def offboard(write: Write, request: OffboardRequest) -> Offboarded:
    if not write.caller.is_owner:
        raise Forbidden("Only the gateway's owner offboards. A project admin can use `handoff member remove`.")
    subject = _subject(write, request)
    person = people.find(write, subject)
    if request.undo:
        if person and person.offboarded_at:
            write.tx.update(PersonRow, person, offboarded_at=None)
            write.record("person_restore", None, {"member": subject})
        else:
            write.add_notice("Nothing stopped them from signing in, or from being given a token.")
        return Offboarded(subject=subject, offboarded=False)

    if person:
        write.tx.update(PersonRow, person, offboarded_at=person.offboarded_at or write.tx.now, groups="[]")
    ended = tokens.in_force(write, subject)
    revoke_all_of(write, subject)
    shares = links.end_all_of(write, subject)
    # Not by membership: one that came from a group may have lapsed while they hold work.
    holds_in = write.tx.tuples(_HOLDS_IN, subject=subject)
    leases = sum(members.release_leases(write, project_id, subject) for (project_id,) in holds_in)
    left = sorted(row.project_id for row in people.memberships_of(write, subject))
    shared = {project.project_id for project in projects.overseen(write)}
    for project_id in left:
        projects.dismiss(write, project_id, subject)
        if project_id in shared:
            note_webhooks_left(write, project_id, subject)
        if project_id in shared and not members.has_admin(write, project_id):
            write.add_notice(f"{project_id} has no admin now. Only you can add one.")
    assigned = write.tx.tuples(_ASSIGNED_IN, **spread("person", person_keys(subject)))
    if stranded := [project_id for (project_id,) in assigned if project_id in shared]:
        write.add_notice(
            f"{len(stranded)} open handoff(s) in {', '.join(sorted(set(stranded)))} are still assigned to them. "
            "`handoff list --assignee` finds those, and `handoff update --assignee` passes one on."
        )
    write.record("person_remove", None, {"member": subject})
    return Offboarded(subject=subject, offboarded=True, tokens=len(ended), links=shares, leases=leases, projects=left)


def _subject(call: Call, request: OffboardRequest) -> str:
    name = request.subject
    if name == OWNER:
        raise InvalidInput("The owner cannot be offboarded. `handoff token revoke` ends their tokens.", field="subject")
    members.refuse_remote_agent(call, name)
    person = people.with_email(call, name.lower(), offboarded=request.undo)
    if members.is_known(call, name) or people.memberships_of(call, name):
        if person:
            call.add_notice(f"{person.subject} has verified that address, and is another subject. Run it for them.")
        return name
    if person := person or people.with_email(call, name.lower(), offboarded=not request.undo):
        return person.subject
    raise NotFound(
        "Nobody has that subject or verified address. `handoff member list` shows subjects, "
        "and `handoff member remove` withdraws an invitation.",
        field="subject",
    )

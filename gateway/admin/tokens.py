"""Making, listing and revoking tokens. The owner does so for anyone, and others for themselves."""

from typing import Any

from sqlalchemy import bindparam, or_, select

from handoff.gateway.admin import members
from handoff.gateway.auth import people, projects, tokens
from handoff.gateway.auth.agents import presence
from handoff.gateway.auth.api import (
    TOKEN_CREATE,
    TOKEN_LIST,
    TOKEN_REVOKE,
    NewToken,
    RevokeTokenRequest,
    Token,
    TokenListRequest,
    TokenRequest,
    Tokens,
    TokensRevoked,
)
from handoff.gateway.auth.projects import one_page
from handoff.gateway.auth.signin import logins
from handoff.gateway.base.agent_names import same_agent
from handoff.gateway.base.caller import PARTS, ROLE_SCOPES, SENDING, Scope
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound
from handoff.gateway.base.models import SECOND, resolve, say_time, to_time
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import TokenRow, table_of

_DAY = 86_400 * SECOND
_USUAL_LIFE, _LONGEST_LIFE = 90 * _DAY, 366 * _DAY

_tokens = table_of(TokenRow)
_in_force = select(_tokens).where(*tokens.IN_FORCE).order_by(_tokens.c.subject, _tokens.c.created_at, _tokens.c.id)
_ALL = Query(lambda: _in_force)
_OF_SUBJECT = Query(lambda: _in_force.where(_tokens.c.subject == bindparam("subject")))
_FOR_PARTS = Query(
    lambda: _in_force.where(
        _tokens.c.only_for == PARTS,
        _tokens.c.subject.in_(select(presence.agents.c.subject).where(presence.agents.c.subject.is_not(None))),
    )
)
_NAMED = Query(
    lambda: select(_tokens).where(or_(_tokens.c.id == bindparam("id"), _tokens.c.grant_id == bindparam("id"))).limit(1)
)


@handles(TOKEN_CREATE)
def create_token(write: Write, request: TokenRequest) -> NewToken:
    expires_at = resolve(request.expires_at, write.tx.now) if request.expires_at is not None else None
    if expires_at is not None and expires_at <= write.tx.now:
        raise InvalidInput("expires_at: that time has passed. Give a later one.", field="expires_at")
    if request.parts_for:
        return _create_for_parts(write, request, request.parts_for, expires_at)
    scopes, agent, project_id = set(request.scopes) or set(ROLE_SCOPES[request.role]), request.agent or None, None
    maker = None if write.caller.is_owner else _api_token_behind(write)
    if write.caller.is_owner:
        if not (subject := request.subject):
            raise InvalidInput("subject: say whom the token is for, or `owner` for yourself.", field="subject")
        people.refuse_offboarded(write, subject)
        project_id = projects.named_or_made(write, request.project_id).project_id if request.project_id else None
        if project_id:
            projects.grant(write, project_id, subject, request.role)
            if agent:
                presence.enrol(write, project_id, agent)
    else:
        _refuse_more_than_own(write, request)
        subject, agent = write.caller.subject, write.caller.token_agent or agent
        scopes, expires_at = scopes & write.caller.scopes or {Scope.ADMIN}, _own_expiry(write, maker, expires_at)
        if request.only_project and request.project_id:
            project_id = projects.named(write, request.project_id).project_id
        elif request.project_id:
            write.add_notice("A token opens all of your projects. To keep it to the one named, add only_project.")
    scopes = _within_limits(request, scopes, project_id)
    is_bound = write.caller.is_owner or write.caller.bound_agent is not None
    token, row = tokens.issue(
        write,
        subject,
        scopes,
        tokens.API,
        agent=agent,
        name=request.name or None,
        expires_at=expires_at,
        made_with=maker.id if maker else None,
        agent_is_bound=is_bound if agent else None,
        only_project=project_id if request.only_project else None,
        only_for=SENDING if request.send_only else None,
    )
    detail = {"token_id": row.id, "member": subject}
    tokens.record_access(write, "token_create", subject, row.only_project, detail, project_id=project_id)
    return NewToken(
        token=token,
        token_id=row.id,
        subject=subject,
        agent=agent,
        scopes=sorted(scopes),
        project_id=project_id,
        expires_at=to_time(expires_at) if expires_at else None,
        only_project=row.only_project,
        send_only=request.send_only,
    )


def _create_for_parts(write: Write, request: TokenRequest, name: str, expires_at: int | None) -> NewToken:
    if extra := request.model_fields_set & {"subject", "agent", "role", "scopes", "send_only"}:
        raise InvalidInput(f"{min(extra)}: a token for parts is its agent's own. Leave this out.", field=min(extra))
    project_id = projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.ADMIN, project_id)
    agent = presence.find(write, project_id, name)
    if not (agent and agent.subject):
        raise NotFound(f"parts_for: {project_id} has no remote agent of that name. A worker needs no such token.")
    scopes = [Scope.HANDOFF_READ, Scope.HANDOFF_WRITE]
    expires_at = expires_at if write.caller.is_owner else _own_expiry(write, None, expires_at)
    about: dict[str, Any] = {"agent": agent.name, "only_project": project_id}
    token, row = tokens.issue(
        write,
        agent.subject,
        scopes,
        tokens.API,
        **about,
        agent_is_bound=True,
        only_for=PARTS,
        name=request.name or "Parts",
        expires_at=expires_at,
    )
    write.record("token_create", None, {"token_id": row.id, "member": agent.subject}, project_id=project_id)
    ends = to_time(expires_at) if expires_at else None
    return NewToken(
        token=token,
        token_id=row.id,
        subject=agent.subject,
        scopes=scopes,
        project_id=project_id,
        expires_at=ends,
        **about,
    )


def _is_admins(call: Call, row: TokenRow) -> bool:
    """Whether it is a remote agent's, in a project of which the caller is an admin."""
    return row.only_for == PARTS and projects.may(call, Scope.ADMIN, row.only_project or "")


def _within_limits(request: TokenRequest, scopes: set[Scope], project_id: str | None) -> set[Scope]:
    """A limited token is no admin's, or it could make itself another."""
    if request.only_project and not project_id:
        raise InvalidInput("project_id: name the one project in which the token is to work.", field="project_id")
    if not (request.only_project or request.send_only):
        return scopes
    allowed = {Scope.HANDOFF_READ, Scope.HANDOFF_WRITE} if request.send_only else set(Scope) - {Scope.ADMIN}
    if wider := sorted(set(request.scopes) - allowed or (() if scopes & allowed else scopes)):
        raise InvalidInput(f"scopes: a token with that limit cannot have {wider[0]}. Leave one out.", field="scopes")
    return scopes & allowed


@handles(TOKEN_LIST)
def list_tokens(call: Call, request: TokenListRequest) -> Tokens:
    _refuse_anothers(call, request.subject)
    listed = in_force(call, request.subject if call.caller.is_owner else call.caller.subject)
    if Scope.ADMIN in call.caller.scopes and not (call.caller.is_owner or request.subject):
        for_parts = call.tx.rows(TokenRow, _FOR_PARTS, now=call.tx.now)
        listed += [_describe(call, row.id, [row]) for row in for_parts if _is_admins(call, row)]
    project_id = None
    if request.project_id:
        project_id = projects.named(call, request.project_id, projects.overseen(call)).project_id
        listed = [token for token in listed if projects.find_member(call, project_id, token.subject)]
    items, cursor = one_page(call, request, "k", [token for token in listed if request.kind in (None, token.kind)])
    return Tokens(items=items, project_id=project_id, next_cursor=cursor)


@handles(TOKEN_REVOKE)
def revoke_token(write: Write, request: RevokeTokenRequest) -> TokensRevoked:
    if subject := request.subject:
        _refuse_anothers(write, subject)
        if not members.is_known(write, subject):
            hint = " `handoff admin offboard` takes an address, and ends all access." if "@" in subject else ""
            raise NotFound(
                f"That subject never had a token. `handoff token list` shows who has.{hint}", field="subject"
            )
        ended = in_force(write, subject)
        if ended:
            everything = f"Every token and sign-in of {subject} ends: {_names(ended)}."
            write.announce(request, _lockout(write, ended, []), evident=[everything])
        tokens.revoke_all_of(write, subject)
        return TokensRevoked(subject=subject, token_ids=[token.token_id for token in ended])
    row = write.tx.row(TokenRow, _NAMED, id=request.token_id)
    if not write.caller.is_owner and not (row and (row.subject == write.caller.subject or _is_admins(write, row))):
        raise Forbidden("No token of yours has that id. `handoff token list` shows them; the owner revokes others.")
    if row is None:
        raise NotFound("No token has that id. `handoff token list` shows them.", field="token_id")
    before = in_force(write, row.subject)
    if row.grant_id:
        tokens.revoke_grant(write, row.grant_id)
    elif not row.revoked_at:
        _revoke_with_offspring(write, row)
    _announce(write, request, row.grant_id or row.id, before, in_force(write, row.subject))
    return TokensRevoked(subject=row.subject, token_ids=[row.grant_id or row.id])


def _announce(write: Write, request: RevokeTokenRequest, token_id: str, before: list[Token], left: list[Token]) -> None:
    """Say what a revocation has ended. If that is not confirmed, the transaction is undone."""
    kept = {token.token_id for token in left}
    ended = [token for token in before if token.token_id not in kept]
    effects = []
    for kind, what in (("api", "The tokens that were made"), ("sign-in", "The browsers and clients that signed in")):
        if others := [token for token in ended if token.kind == kind and token.token_id != token_id]:
            effects.append(f"{what} with it end too: {_names(others)}.")
    effects += _lockout(write, ended, left)
    itself = [f"{_names([each])} stops working for good." for each in ended if each.token_id == token_id]
    write.announce(request, effects, evident=itself)


def _lockout(call: Call, ended: list[Token], left: list[Token]) -> list[str]:
    if not any(token.current for token in ended):
        return []
    effect = "This ends the access that you are using now."
    usable = [token for token in left if token.kind == "api" and not (token.only_project or token.send_only)]
    if people.find(call, call.caller.subject):
        return [effect]  # Their provider lets them in again.
    maker = "`handoff token create` on the gateway's machine" if call.caller.is_owner else "the gateway's owner"
    if not usable:
        return [f"{effect} You have no other token to sign in with, and only {maker} can make one."]
    if Scope.ADMIN in call.caller.scopes and not any(Scope.ADMIN in token.scopes for token in usable):
        return [f"{effect} No other token of yours has the admin scope, and only {maker} can make one."]
    return [effect]


def _names(listed: list[Token]) -> str:
    return members.some([f"“{token.name or token.agent or 'Unnamed token'}” ({token.token_id})" for token in listed])


def _revoke_with_offspring(write: Write, row: TokenRow) -> None:
    others, ending = write.tx.rows(TokenRow, _OF_SUBJECT, subject=row.subject, now=write.tx.now), [row]
    for each in ending:
        ending += [other for other in others if other.made_with == each.id]
        tokens.revoke(write, [each])
        logins.end_those_proved_by(write, each.id)


def in_force(call: Call, subject: str | None) -> list[Token]:
    """The tokens of one sign-in count as one, which lasts as long as the last of them."""
    grouped: dict[str, list[TokenRow]] = {}
    for row in call.tx.rows(TokenRow, _OF_SUBJECT if subject else _ALL, subject=subject, now=call.tx.now):
        grouped.setdefault(row.grant_id or row.id, []).append(row)
    return [_describe(call, token_id, rows) for token_id, rows in grouped.items()]


def _describe(call: Call, token_id: str, rows: list[TokenRow]) -> Token:
    ends = [row.expires_at for row in rows if row.expires_at]
    return Token(
        token_id=token_id,
        kind="api" if rows[0].kind == tokens.API else "sign-in",
        subject=rows[0].subject,
        name=next((row.name for row in rows if row.name), None),
        agent=rows[-1].agent,
        scopes=sorted({Scope(scope) for row in rows for scope in row.scopes.split()}),
        created_at=to_time(rows[0].created_at),
        expires_at=to_time(max(ends)) if len(ends) == len(rows) else None,
        current=any(row.id == call.caller.token_id for row in rows),
        only_project=rows[0].only_project,
        send_only=rows[0].only_for == SENDING,
    )


def _refuse_anothers(call: Call, subject: str | None) -> None:
    # Rights attach to the subject, so a token for someone opens all of their projects: no project's admin may have it.
    if subject not in (None, call.caller.subject) and not call.caller.is_owner:
        raise Forbidden("Only the gateway's owner deals with the tokens of others. Leave out the subject for your own.")


def _refuse_more_than_own(call: Call, request: TokenRequest) -> None:
    caller = call.caller
    _refuse_anothers(call, request.subject)
    if "role" in request.model_fields_set:
        raise Forbidden("Only the owner's tokens come with a role. Yours has your roles: limit it with `scopes`.")
    if wider := sorted(set(request.scopes) - caller.scopes):
        raise Forbidden(f"Your own token lacks the {wider[0]} scope, so it cannot pass it on.", scope=wider[0])
    if caller.token_agent and request.agent and not same_agent(caller.token_agent, request.agent):
        raise Forbidden(f"Your own token speaks for {caller.token_agent}, so it makes tokens for no other agent.")


def _api_token_behind(call: Call) -> TokenRow | None:
    """The caller's own, or the one that they signed in with."""
    token = logins.token_by_id(call, call.caller.token_id)
    if login := logins.behind(call, token):
        return logins.token_by_id(call, login.token_id)
    return token


def _own_expiry(call: Call, maker: TokenRow | None, asked: int | None) -> int:
    """An API token cannot prolong itself by making another."""
    latest = call.tx.now + _LONGEST_LIFE
    if maker and maker.expires_at:
        latest = min(latest, maker.expires_at)
    if asked and asked > latest:
        raise InvalidInput(
            f"expires_at: your token can last until {say_time(latest)}. Give an earlier time, or ask the owner.",
            field="expires_at",
        )
    return asked or min(latest, call.tx.now + _USUAL_LIFE)

"""Letting a client or a device in, and trading codes and refresh tokens for tokens."""

import re
from typing import Any

from authlib.oauth2.rfc7636.challenge import compare_s256_code_challenge

from handoff.gateway.auth import tokens
from handoff.gateway.auth.signin import api, clients, codes, logins
from handoff.gateway.auth.signin.api import (
    ANSWER_DEVICE,
    CHECK_REFRESH,
    CLI_CLIENT,
    CONSENT,
    FIND_HOLDING,
    REDEEM_CODE,
    REDEEM_DEVICE,
    REVOKE,
    SPEND_ASSERTION,
    START_DEVICE,
    ClientQuery,
    Consent,
    Device,
    DeviceAnswer,
    DeviceRequest,
    GrantRequest,
    Holding,
    Issued,
    NewDevice,
    Outcome,
)
from handoff.gateway.auth.tables import CodeRow, LoginRow
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Conflict, NotFound, Unauthenticated
from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.tables import TokenRow

POLL_SECONDS = 2
REFRESH = "refresh"

_GRACE = 30 * SECOND
"""A refresh token that is used again after this ends its grant, since one of its two users may be a thief. A thief
within it goes unnoticed."""
_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")


# A signed-in person lets a client or a device in. The caller's `token_id` is their session.


@handles(CONSENT)
def consent(write: Write, request: Consent) -> Issued:
    login = _login(write)
    clients.keep(write, request.client_id)
    asked = request.model_dump(include={"client_id", "client_name", "redirect_uri", "challenge", "must_sign"})
    scopes = " ".join(logins.within(login, request.scopes))
    return codes.issue(write, codes.AUTHORIZATION, codes.ALLOWED, scopes=scopes, login_id=login.id, **asked)


@handles(START_DEVICE)
def start_device(write: Write, request: DeviceRequest) -> NewDevice:
    while codes.find_by_user_code(write, user_code := codes.new_user_code()):
        pass
    code = codes.issue(
        write,
        codes.DEVICE,
        codes.PENDING,
        user_code_hash=codes.user_code_hash(write, user_code),
        client_id=CLI_CLIENT,
        client_name="Handoff CLI",
        scopes=" ".join(request.scopes),
    )
    return NewDevice(secret=code.secret, expires_in=code.expires_in, user_code=user_code, interval=POLL_SECONDS)


@handles(ANSWER_DEVICE)
def answer_device(call: Call, request: DeviceAnswer) -> Device:
    login, code = _login(call), codes.find_by_user_code(call, request.secret)
    if code is None or code.state != codes.PENDING or code.expires_at <= call.tx.now:
        raise NotFound("That code is unknown, used or expired. Check it, or run `handoff login` again.")
    scopes: list[Scope] = logins.within(login, code.scopes.split())
    if request.allow is not None:
        state = codes.ALLOWED if request.allow and scopes else codes.DENIED
        call.writing().tx.update(CodeRow, code, state=state, login_id=login.id, scopes=" ".join(scopes))
    return Device(scopes=scopes)


def _login(call: Call) -> LoginRow:
    login = logins.behind(call, logins.token_by_id(call, call.caller.token_id))
    if login is None:
        raise Unauthenticated("The session has ended. Sign in again.")
    return login


# Trading codes and refresh tokens for tokens. Each works once; a later use means theft, and ends the grant.


def agent_of(client_name: str) -> str | None:
    """Return the agent that an OAuth client's name stands for. Some clients add the server's name in brackets. Plain
    "Claude" is the app, as opposed to Claude Code."""
    key = agent_key(re.sub(r"(?<=\S)\s*\(.*\)$", "", client_name))
    return "claude-ai" if key == "claude" else key


@handles(FIND_HOLDING)
def find_holding(call: Call, request: ClientQuery) -> Holding:
    given = codes.find(call, codes.AUTHORIZATION, request.secret) or logins.grant_of(
        call, tokens.find(call.tx, request.secret, tokens.ACCESS, REFRESH)
    )
    if given is None or given.client_id != request.client_id:
        return Holding(known=False)
    return Holding(known=True, must_sign=bool(given.must_sign))


@handles(SPEND_ASSERTION)
def spend_assertion(write: Write, request: ClientQuery) -> Reply:
    used = f"{request.client_id} {request.secret}"
    if codes.find(write, codes.ASSERTION, used):
        raise Conflict("The assertion was used before.")
    codes.keep(write, codes.ASSERTION, codes.USED, used, scopes="")
    return Reply()


@handles(REDEEM_CODE)
def redeem_code(write: Write, request: GrantRequest) -> Outcome:
    code = codes.find(write, codes.AUTHORIZATION, request.secret)
    if code is None or code.client_id != request.client_id:
        return _refuse(write, "unknown_code", "The code is unknown, or was given to another client.")
    # Checked before a replay is: whoever merely saw the code must not be able to end the grant.
    if not (
        _VERIFIER.fullmatch(request.verifier) and compare_s256_code_challenge(request.verifier, code.challenge or "")
    ):
        return _refuse(write, "wrong_verifier", "code_verifier does not match the code_challenge.")
    if request.redirect_uri and request.redirect_uri != code.redirect_uri:  # Optional since OAuth 2.1.
        return _refuse(write, "changed_redirect", "redirect_uri is not the one that the code was sent to.")
    return _redeem(write, code)


@handles(REDEEM_DEVICE)
def redeem_device(write: Write, request: GrantRequest) -> Outcome:
    code, now = codes.find(write, codes.DEVICE, request.secret), write.tx.now
    if code is None or code.client_id != request.client_id:
        return _refuse(write, "unknown_code", "The device code is unknown, or was given to another client.")
    if code.state == codes.DENIED:
        return Outcome(error="access_denied", description="The sign-in was denied.")
    if code.state != codes.USED and code.expires_at <= now:
        return Outcome(error="expired_token", description="The code has expired. Sign in again.")
    if code.state == codes.PENDING:
        hasty = now - (code.polled_at or 0) < POLL_SECONDS * SECOND / 2
        write.tx.update(CodeRow, code, polled_at=now)
        return Outcome(error="slow_down" if hasty else "authorization_pending", description="Nobody has answered yet.")
    return _redeem(write, code)


@handles(CHECK_REFRESH)
def check_refresh(call: Call, request: GrantRequest) -> Outcome:
    """Uses nothing up, so that a client may try again after the provider was down."""
    found = _refreshable(call, request)
    return found if isinstance(found, Outcome) else Outcome(login_id=found[1].id)


@handles(api.REFRESH)
def refresh(write: Write, request: GrantRequest) -> Outcome:
    found = _refreshable(write, request)
    if isinstance(found, Outcome):
        return found
    old, login = found
    write.tx.update(TokenRow, old, revoked_at=old.revoked_at or write.tx.now)
    granted = logins.within(login, old.scopes.split())
    return _issue(write, login, granted, request.scopes, agent=old.agent, name=old.name, grant_id=old.grant_id)


@handles(REVOKE)
def revoke(call: Call, request: GrantRequest) -> Outcome:
    """Revoke the grant behind a token. An unknown token is no error (RFC 7009, 2.2)."""
    grant = logins.grant_of(call, tokens.find(call.tx, request.secret, tokens.ACCESS, REFRESH))
    if grant and grant.client_id != request.client_id:
        return _refuse(call, "foreign_token", "The token was given to another client.")
    if grant:
        tokens.revoke_grant(call.writing(), grant.id, by_holder=True)
    return Outcome()


def _redeem(write: Write, code: CodeRow) -> Outcome:
    if code.grant_id:
        tokens.revoke_grant(write, code.grant_id)
        return _refuse(write, "replayed_code", "The code was used before, so its tokens are revoked.", code.grant_id)
    login = logins.standing(write, code.login_id)
    if login is None or code.expires_at <= write.tx.now:
        return _refuse(write, "expired_code", "The code has expired.")
    grant_id = logins.new_grant(write, login, code.client_id, code.must_sign)
    write.tx.update(CodeRow, code, state=codes.USED, grant_id=grant_id)
    agent = login.agent or (None if code.client_id == CLI_CLIENT else agent_of(code.client_name or ""))
    granted = logins.within(login, code.scopes.split())
    return _issue(write, login, granted, [], agent=agent, name=code.client_name, grant_id=grant_id)


def _refreshable(call: Call, request: GrantRequest) -> tuple[TokenRow, LoginRow] | Outcome:
    token = tokens.find(call.tx, request.secret, REFRESH)
    grant = logins.grant_of(call, token)
    if token is None or grant is None or grant.client_id != request.client_id:
        return _refuse(call, "unknown_token", "The refresh token is unknown, or was given to another client.")
    usable = logins.in_force(call, token) or _just_traded(call, token, grant.id)
    login = logins.standing(call, grant.login_id) if usable else None
    if login is None:
        tokens.revoke_grant(call.writing(), grant.id)
        return _refuse(call, "ended_token", "The refresh token was used before, revoked or has expired.", grant.id)
    # Some clients repeat what they first asked for, including what the person could not give.
    if wider := set(logins.within(login, request.scopes)) - set(token.scopes.split()):
        return Outcome(error="invalid_scope", description=f"{min(wider)} was not granted. Sign in again for it.")
    return token, login


def _just_traded(call: Call, token: TokenRow, grant_id: str) -> bool:
    """Two windows of one client refresh at once, and a client that loses the reply tries again. Only a trade ends a
    refresh token and leaves its grant alive."""
    return abs(call.tx.now - (token.revoked_at or 0)) < _GRACE and tokens.grant_lives(call.tx, grant_id)


def _issue(write: Write, login: LoginRow, granted: list[Scope], asked: list[Scope], **columns: Any) -> Outcome:
    scopes = [scope for scope in granted if scope in asked] or granted
    ends = logins.expiry(write, login, write.settings.access_token_lifetime)
    lasts = logins.expiry(write, login, write.settings.refresh_token_lifetime)
    proof = logins.token_by_id(write, login.token_id) if login.agent else None
    columns["agent_is_bound"] = proof and proof.agent_is_bound
    return Outcome(
        access_token=tokens.issue(write, login.subject, scopes, tokens.ACCESS, expires_at=ends, **columns)[0],
        refresh_token=tokens.issue(write, login.subject, granted, REFRESH, expires_at=lasts, **columns)[0],
        expires_in=(ends - write.tx.now) // SECOND,
        scope=" ".join(scopes),
    )


def _refuse(call: Call, code: str, why: str, grant_id: str | None = None) -> Outcome:
    call.record_read("refused", operation="oauth_token", code=code, token_id=grant_id)
    return Outcome(error="invalid_grant", description=f"{why} Sign in again.")

"""Trading codes and refresh tokens for tokens. Each works once; a second use means theft, and ends the grant."""

import base64
import hashlib
import hmac
import re

from handoff.gateway.access import tokens
from handoff.gateway.access.agents import agent_key
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.model import SECOND
from handoff.gateway.signin import codes, logins
from handoff.gateway.signin.consents import POLL_SECONDS
from handoff.gateway.signin.models import CLI_CLIENT, Exchange, Outcome
from handoff.gateway.signin.tables import CodeRow, LoginRow
from handoff.gateway.store.tables import TokenRow

REFRESH = "refresh"

_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")


def agent_of(client_name: str) -> str | None:
    """Some clients add the server's name in brackets. Plain "Claude" is the app, as opposed to Claude Code."""
    key = agent_key(re.sub(r"(?<=\S)\s*\(.*\)$", "", client_name))
    return "claude-ai" if key == "claude" else key


def redeem_code(write: Write, request: Exchange) -> Outcome:
    code = codes.find(write, codes.AUTHORIZATION, request.secret)
    if code is None or code.client_id != request.client_id:
        return _refuse(write, "unknown_code", "The code is unknown, or was given to another client.")
    # Checked before a replay is: whoever merely saw the code must not be able to end the grant.
    if not _VERIFIER.fullmatch(request.verifier) or not hmac.compare_digest(_s256(request), code.challenge or ""):
        return _refuse(write, "wrong_verifier", "code_verifier does not match the code_challenge.")
    if request.redirect_uri and request.redirect_uri != code.redirect_uri:  # Optional since OAuth 2.1.
        return _refuse(write, "changed_redirect", "redirect_uri is not the one that the code was sent to.")
    return _redeem(write, code)


def redeem_device(write: Write, request: Exchange) -> Outcome:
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


def check_refresh(call: Call, request: Exchange) -> Outcome:
    """Uses nothing up, so that a client may try again after the provider was down."""
    found = _refreshable(call, request)
    return found if isinstance(found, Outcome) else Outcome(login_id=found[1].id)


def refresh(write: Write, request: Exchange) -> Outcome:
    found = _refreshable(write, request)
    if isinstance(found, Outcome):
        return found
    old, login = found
    write.tx.update(TokenRow, old, revoked_at=write.tx.now)
    granted = logins.within(login, old.scopes.split())
    return _issue(write, login, granted, request.scopes, agent=old.agent, name=old.name, grant_id=old.grant_id)


def give_up(call: Call, request: Exchange) -> Outcome:
    """An unknown token is no error (RFC 7009, 2.2)."""
    grant = logins.grant_of(call, tokens.find(call.tx, request.secret, tokens.ACCESS, REFRESH))
    if grant and grant.client_id != request.client_id:
        return _refuse(call, "foreign_token", "The token was given to another client.")
    if grant:
        tokens.revoke_grant(call.writing(), grant.id)
    return Outcome()


def _redeem(write: Write, code: CodeRow) -> Outcome:
    if code.grant_id:
        tokens.revoke_grant(write, code.grant_id)
        return _refuse(write, "replayed_code", "The code was used before, so its tokens are revoked.", code.grant_id)
    login = logins.standing(write, code.login_id)
    if login is None or code.expires_at <= write.tx.now:
        return _refuse(write, "expired_code", "The code has expired.")
    grant_id = logins.new_grant(write, login, code.client_id)
    write.tx.update(CodeRow, code, state=codes.USED, grant_id=grant_id)
    agent = login.agent or (None if code.client_id == CLI_CLIENT else agent_of(code.client_name or ""))
    granted = logins.within(login, code.scopes.split())
    return _issue(write, login, granted, [], agent=agent, name=code.client_name, grant_id=grant_id)


def _refreshable(call: Call, request: Exchange) -> tuple[TokenRow, LoginRow] | Outcome:
    token = tokens.find(call.tx, request.secret, REFRESH)
    grant = logins.grant_of(call, token)
    if token is None or grant is None or grant.client_id != request.client_id:
        return _refuse(call, "unknown_token", "The refresh token is unknown, or was given to another client.")
    login = logins.behind(call, token)
    if login is None:
        tokens.revoke_grant(call.writing(), grant.id)
        return _refuse(call, "ended_token", "The refresh token was used before, revoked or has expired.", grant.id)
    # Some clients repeat what they first asked for, including what the person could not give.
    if wider := set(logins.within(login, request.scopes)) - set(token.scopes.split()):
        return Outcome(error="invalid_scope", description=f"{min(wider)} was not granted. Sign in again for it.")
    return token, login


def _issue(write: Write, login: LoginRow, granted: list[Scope], asked: list[Scope], **columns: str | None) -> Outcome:
    scopes = [scope for scope in granted if scope in asked] or granted
    ends = logins.expiry(write, login, write.settings.access_token_lifetime)
    lasts = logins.expiry(write, login, write.settings.refresh_token_lifetime)
    return Outcome(
        access_token=tokens.issue(write, login.subject, scopes, tokens.ACCESS, expires_at=ends, **columns)[0],
        refresh_token=tokens.issue(write, login.subject, granted, REFRESH, expires_at=lasts, **columns)[0],
        expires_in=(ends - write.tx.now) // SECOND,
        scope=" ".join(scopes),
    )


def _refuse(call: Call, code: str, why: str, grant_id: str | None = None) -> Outcome:
    call.record_read("refused", operation="oauth_token", code=code, token_id=grant_id)
    return Outcome(error="invalid_grant", description=f"{why} Sign in again.")


def _s256(request: Exchange) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(request.verifier.encode()).digest()).decode().rstrip("=")

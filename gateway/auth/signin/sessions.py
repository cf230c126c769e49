"""A browser's session is a token that opens pages and no other door."""

from handoff.gateway.auth import tokens
from handoff.gateway.auth.signin import codes, logins
from handoff.gateway.auth.signin.api import (
    FIND_SESSION,
    SESSION_CODE,
    SIGN_IN_VOUCHED,
    SIGN_IN_WITH_CODE,
    SIGN_IN_WITH_TOKEN,
    SIGN_OUT,
    BrowserSession,
    Issued,
    ProviderLogin,
    SecretRequest,
)
from handoff.gateway.auth.tables import CodeRow, LoginRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Unauthenticated
from handoff.gateway.base.models import SECOND, Reply, Request
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles

SESSION = "session"
_SECONDS = 12 * 3600


@handles(SIGN_IN_WITH_TOKEN)
def sign_in_with_token(write: Write, request: SecretRequest) -> Issued:
    token = tokens.find(write.tx, request.secret, tokens.API)
    if token is None or not logins.in_force(write, token):
        raise Unauthenticated("That token is unknown, expired or revoked. `handoff token create` makes a new one.")
    if token.only_project or token.only_for:
        raise Unauthenticated("That token is limited, and a sign-in would not be. Sign in with another.")
    proof = {"agent": token.agent, "token_id": token.id, "expires_at": token.expires_at}
    return _start(write, logins.start(write, token.subject, token.scopes.split(), None, **proof))


@handles(SIGN_IN_VOUCHED)
def sign_in_vouched(write: Write, request: ProviderLogin) -> Issued:
    # A provider that cannot be asked again would never get to say that the person has left.
    expires_at = None if request.upstream else write.tx.now + _SECONDS * SECOND
    return _start(write, logins.start(write, request.subject, Scope, request.upstream, expires_at=expires_at))


@handles(SESSION_CODE)
def session_code(write: Write, request: Request) -> Issued:
    caller = write.caller
    token = logins.token_by_id(write, caller.token_id)
    expires_at = token.expires_at if token else caller.expires_at
    proof = {"agent": caller.token_agent, "token_id": caller.token_id, "expires_at": expires_at}
    login = logins.start(write, caller.subject, caller.scopes, None, **proof)
    return codes.issue(write, codes.ENTRY, codes.ALLOWED, scopes=login.scopes, login_id=login.id)


@handles(SIGN_IN_WITH_CODE)
def sign_in_with_code(write: Write, request: SecretRequest) -> Issued:
    code = codes.find(write, codes.ENTRY, request.secret)
    login = logins.standing(write, code.login_id) if code else None
    if code is None or login is None or code.state != codes.ALLOWED or code.expires_at <= write.tx.now:
        raise Unauthenticated("That link has expired or was used. Ask for a new one, or sign in here.")
    write.tx.update(CodeRow, code, state=codes.USED)
    return _start(write, login)


@handles(FIND_SESSION)
def find_session(call: Call, request: SecretRequest) -> BrowserSession:
    token = tokens.find(call.tx, request.secret, SESSION)
    login = logins.behind(call, token)
    if token is None or login is None:
        raise Unauthenticated("The session has ended. Sign in again.")
    return BrowserSession(
        subject=login.subject,
        scopes=logins.within(login, Scope),
        agent=login.agent,
        token_id=token.id,
        login_id=login.id,
        unconfirmed_for=(call.tx.now - login.confirmed_at) / SECOND if login.sealed else 0,
    )


@handles(SIGN_OUT)
def sign_out(call: Call, request: SecretRequest) -> Reply:
    if (token := tokens.find(call.tx, request.secret, SESSION)) and token.grant_id:
        tokens.revoke_grant(call.writing(), token.grant_id, by_holder=True)
    return Reply()


def _start(write: Write, login: LoginRow) -> Issued:
    expires_at = logins.expiry(write, login, _SECONDS)
    grant_id = logins.new_grant(write, login, None)
    columns = {"name": "Browser", "agent": login.agent, "grant_id": grant_id, "expires_at": expires_at}
    secret, _ = tokens.issue(write, login.subject, logins.within(login, Scope), SESSION, **columns)
    return Issued(secret=secret, expires_in=(expires_at - write.tx.now) // SECOND)

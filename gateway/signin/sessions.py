"""A browser's session is a token that opens pages and no other door."""

from handoff.gateway.access import tokens
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Unauthenticated
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import SECOND
from handoff.gateway.request import Request
from handoff.gateway.signin import codes, logins
from handoff.gateway.signin.models import Issued, ProviderLogin, Secret, Session
from handoff.gateway.signin.tables import CodeRow, LoginRow

SESSION = "session"
_SECONDS = 12 * 3600


def sign_in_with_token(write: Write, request: Secret) -> Issued:
    token = tokens.find(write.tx, request.secret, tokens.API)
    if token is None or not logins.in_force(write, token):
        raise Unauthenticated("That token is unknown, expired or revoked. `handoff token create` makes a new one.")
    proof = {"agent": token.agent, "token_id": token.id, "expires_at": token.expires_at}
    return _start(write, logins.start(write, token.subject, token.scopes.split(), None, **proof))


def sign_in_vouched(write: Write, request: ProviderLogin) -> Issued:
    # A provider that cannot be asked again would never get to say that the person has left.
    expires_at = None if request.upstream else write.tx.now + _SECONDS * SECOND
    return _start(write, logins.start(write, request.subject, Scope, request.upstream, expires_at=expires_at))


def session_code(write: Write, request: Request) -> Issued:
    caller = write.caller
    token = logins.token_by_id(write, caller.token_id)
    expires_at = token.expires_at if token else caller.expires_at
    proof = {"agent": caller.token_agent, "token_id": caller.token_id, "expires_at": expires_at}
    login = logins.start(write, caller.subject, caller.scopes, None, **proof)
    return codes.issue(write, codes.ENTRY, codes.ALLOWED, scopes=login.scopes, login_id=login.id)


def sign_in_with_code(write: Write, request: Secret) -> Issued:
    code = codes.find(write, codes.ENTRY, request.secret)
    login = logins.standing(write, code.login_id) if code else None
    if code is None or login is None or code.state != codes.ALLOWED or code.expires_at <= write.tx.now:
        raise Unauthenticated("That link has expired or was used. Ask for a new one, or sign in here.")
    write.tx.update(CodeRow, code, state=codes.USED)
    return _start(write, login)


def find_session(call: Call, request: Secret) -> Session:
    token = tokens.find(call.tx, request.secret, SESSION)
    login = logins.behind(call, token)
    if token is None or login is None:
        raise Unauthenticated("The session has ended. Sign in again.")
    return Session(
        subject=login.subject,
        scopes=logins.within(login, Scope),
        agent=login.agent,
        token_id=token.id,
        login_id=login.id,
        unconfirmed_for=(call.tx.now - login.confirmed_at) / SECOND if login.sealed else 0,
    )


def sign_out(call: Call, request: Secret) -> Reply:
    if (token := tokens.find(call.tx, request.secret, SESSION)) and token.grant_id:
        tokens.revoke_grant(call.writing(), token.grant_id)
    return Reply()


def _start(write: Write, login: LoginRow) -> Issued:
    expires_at = logins.expiry(write, login, _SECONDS)
    grant_id = logins.new_grant(write, login, None)
    columns = {"name": "Browser", "agent": login.agent, "grant_id": grant_id, "expires_at": expires_at}
    secret, _ = tokens.issue(write, login.subject, logins.within(login, Scope), SESSION, **columns)
    return Issued(secret=secret, expires_in=(expires_at - write.tx.now) // SECOND)

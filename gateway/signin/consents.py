"""A signed-in person lets a client or a device in. The caller's `token_id` is their session."""

from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import NotFound, Unauthenticated
from handoff.gateway.signin import clients, codes, logins
from handoff.gateway.signin.models import CLI_CLIENT, Consent, Device, DeviceAnswer, DeviceRequest, Issued, NewDevice
from handoff.gateway.signin.tables import CodeRow, LoginRow

POLL_SECONDS = 2


def consent(write: Write, request: Consent) -> Issued:
    login = _login(write)
    clients.keep(write, request.client_id)
    asked = request.model_dump(include={"client_id", "client_name", "redirect_uri", "challenge"})
    scopes = " ".join(logins.within(login, request.scopes))
    return codes.issue(write, codes.AUTHORIZATION, codes.ALLOWED, scopes=scopes, login_id=login.id, **asked)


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

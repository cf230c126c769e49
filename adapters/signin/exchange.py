"""The endpoints that clients call for tokens."""

from starlette.requests import Request
from starlette.responses import Response

from handoff.adapters.signin import clients, upstream
from handoff.adapters.signin.wire import DESK, DEVICE_GRANT, USUAL_SCOPES, OAuthError, answer, form_of, issuer
from handoff.adapters.throttle import client_address, failed_sign_ins
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.signin import operations
from handoff.gateway.signin.models import CLI_CLIENT, Outcome

GRANTS = {
    "authorization_code": (operations.REDEEM_CODE, "code"),
    "refresh_token": (operations.REFRESH, "refresh_token"),
    DEVICE_GRANT: (operations.REDEEM_DEVICE, "device_code"),
}


async def token(request: Request, gateway: Gateway) -> Response:
    try:
        return await _exchange(request, gateway)
    except OAuthError as refusal:
        if refusal.error in ("invalid_grant", "invalid_client"):  # Only now: a hosted client's users share an address.
            failures, address = failed_sign_ins(gateway), client_address(request.scope, gateway.settings)
            failures.check(address)
            failures.note(address)
        raise


async def _exchange(request: Request, gateway: Gateway) -> Response:
    form = await form_of(request)
    if form["grant_type"] not in GRANTS:
        advice = "A machine uses an API token, or client credentials at the identity provider."
        raise OAuthError("unsupported_grant_type", f"grant_type must be one of {', '.join(GRANTS)}. {advice}")
    operation, secret = GRANTS[form["grant_type"]]
    form.check_resources(issuer(request, gateway))
    exchange = {
        "client_id": await clients.authenticated(request, gateway, form),
        "secret": form[secret],
        "redirect_uri": form.get("redirect_uri"),
        "verifier": form.get("code_verifier"),
        "scopes": form.scopes(),
    }
    if operation is operations.REFRESH:
        checked = _granted(await gateway.call(operations.CHECK_REFRESH, DESK, exchange))
        await upstream.reconfirm(gateway, checked.login_id or "")
    outcome = _granted(await gateway.call(operation, DESK, exchange))
    issued = outcome.model_dump(include={"access_token", "refresh_token", "expires_in", "scope"})
    return answer(issued | {"token_type": "Bearer"})


async def revoke(request: Request, gateway: Gateway) -> Response:
    form = await form_of(request)
    client_id = await clients.authenticated(request, gateway, form)
    _granted(await gateway.call(operations.REVOKE, DESK, {"client_id": client_id, "secret": form["token"]}))
    return answer({})


async def device_authorization(request: Request, gateway: Gateway) -> Response:
    """RFC 8628. It has no redirect to tell one client from another, so only the built-in one may use it."""
    form, base = await form_of(request), issuer(request, gateway)
    if await clients.authenticated(request, gateway, form) != CLI_CLIENT:
        raise OAuthError("unauthorized_client", f"Only {CLI_CLIENT} may use the device flow. Use the code flow.")
    form.check_resources(base)
    device = await gateway.call(operations.START_DEVICE, DESK, {"scopes": form.scopes() or USUAL_SCOPES})
    return answer(
        {
            "device_code": device.secret,
            "user_code": device.user_code,
            "verification_uri": f"{base}/oauth/device",
            "verification_uri_complete": f"{base}/oauth/device?user_code={device.user_code}",
            "expires_in": device.expires_in,
            "interval": device.interval,
        }
    )


def _granted(outcome: Outcome) -> Outcome:
    if outcome.error:
        raise OAuthError(outcome.error, outcome.description)
    return outcome

"""Signing in with a browser on another machine (RFC 8628)."""

import time
from collections.abc import Callable

from pydantic import BaseModel

from handoff.adapters.login import oauth
from handoff.adapters.login.saved import Login
from handoff.gateway.errors import Unavailable

_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class _Invitation(BaseModel):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float
    interval: float = 5


def sign_in_elsewhere(metadata: oauth.Metadata, tell: Callable[[str], None]) -> Login:
    asked = oauth.post(metadata.device_authorization_endpoint, scope=oauth.SCOPE)
    invitation = oauth.parsed(_Invitation, asked)
    tell(f"In a browser on any machine, open {invitation.verification_uri}\nand enter the code {invitation.user_code}")
    pause, deadline = max(invitation.interval, 1), time.monotonic() + invitation.expires_in
    while time.monotonic() < deadline:
        time.sleep(pause)
        try:
            return oauth.redeem(metadata, grant_type=_GRANT, device_code=invitation.device_code)
        except oauth.Refused as refusal:
            if refusal.error == "slow_down":
                pause += 5
            elif refusal.error != "authorization_pending":
                raise
        except Unavailable:
            pause = min(pause * 2, 60)  # Section 3.5. A replica that restarts should not cost the person their code.
    raise oauth.Refused("expired_token")

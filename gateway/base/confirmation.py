"""An effect that a person might not expect is said first, and happens only once they have confirmed it."""

import hashlib

from pydantic import Field

from handoff.gateway.base.errors import Unconfirmed
from handoff.gateway.base.models import Label, Model


class Confirmable(Model):
    """A request whose handler names its harmful effects, with `Call.announce`."""

    confirmed_effects: list[Label] | None = Field(
        default=None,
        max_length=50,
        description="Send [] to be refused, with `effects`, if the call would do harm; then send their keys.",
    )

    def confirm(self, *effects: str) -> None:
        """Refuse unless each effect, a sentence for people, is confirmed. A caller who sent no list is not asked.

        The key is the sentence's digest, so an effect that has changed since it was shown is asked about again.
        """
        keyed = {hashlib.sha256(effect.encode()).hexdigest()[:12]: effect for effect in effects}
        if self.confirmed_effects is not None and keyed.keys() - self.confirmed_effects:
            raise Unconfirmed(" ".join([*effects, "Nothing was done yet."]), effects=keyed)

"""The reasoning provider that speaks the OpenAI-compatible API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handoff.gateway.dispatcher import Gateway


def connect_model(gateway: "Gateway") -> None:
    """Nothing is sent until memory has a question, so a faulty setting stops no handoff."""
    if gateway.settings.reasoning_url:
        from handoff.adapters.reasoning.model import ModelReasoner

        gateway.model = ModelReasoner(gateway.settings)

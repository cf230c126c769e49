import grpc
import httpx
import pytest
from a2a.client import A2ACardResolver, AuthInterceptor, ClientConfig, CredentialService, create_client
from a2a.helpers import new_text_part
from a2a.types import Message, Role, SendMessageConfiguration, SendMessageRequest

from conformance.benchmark.processes import free_port
from handoff.agent_card import verifying
from handoff.agent_card.signing import KEY_SET_PATH
from tests.support.provider import SECRET, provider  # noqa: F401


class FromTheCard(CredentialService):
    """Knows nothing but its own id and secret."""

    def __init__(self, card, http):
        self._card, self._http = card, http

    async def get_credentials(self, security_scheme_name, context):
        scheme = self._card.security_schemes[security_scheme_name].oauth2_security_scheme
        if not scheme.flows.HasField("client_credentials"):
            return None
        schemes = (each.schemes for each in self._card.security_requirements)
        scopes = next(each[security_scheme_name].list for each in schemes if security_scheme_name in each)
        form = {"grant_type": "client_credentials", "scope": " ".join(scopes), "client_id": "pricer"}
        form |= {"client_secret": SECRET, "resource": scheme.description.split()[-1]}
        return (await self._http.post(scheme.flows.client_credentials.token_url, data=form)).json()["access_token"]


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON", "GRPC"])
async def test_the_official_a2a_client_gets_in_from_what_the_card_says(serve, provider, binding):  # noqa: F811
    provider.machine("pricer")
    port = free_port()
    trusting = provider.settings(audience=())
    served = serve(port=port, public_url=f"http://127.0.0.1:{port}", grpc_port=free_port(), **trusting)
    owner = served.client("owner", role="admin")
    owner.member_add(project_id="team", group="corp:client:pricer")

    async with httpx.AsyncClient() as http:
        card = await A2ACardResolver(http, served.url).get_agent_card()
        keys = verifying.keys_in((await http.get(served.url + KEY_SET_PATH)).json())
        assert verifying.verify((await http.get(f"{served.url}/.well-known/agent-card.json")).json(), keys)
        config = ClientConfig(
            streaming=False,
            httpx_client=http,
            supported_protocol_bindings=[binding],
            grpc_channel_factory=grpc.aio.insecure_channel,
        )
        async with await create_client(card, config, interceptors=[AuthInterceptor(FromTheCard(card, http))]) as client:
            message = Message(message_id="1", role=Role.ROLE_USER, parts=[new_text_part("Price the hangar")])
            at_once = SendMessageConfiguration(return_immediately=True)
            [sent] = [
                each async for each in client.send_message(SendMessageRequest(message=message, configuration=at_once))
            ]

    seen = owner.get(sent.task.id)
    assert (seen.goal, seen.source_agent) == ("Price the hangar", "pricer")

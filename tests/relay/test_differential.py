"""Swap an agent's URL for its Handoff URL, and neither side can tell.

A test holds all of an agent's conversations, as a framework takes longer to start than they take to run.
"""

from dataclasses import replace

import grpc
import pytest

from conformance.benchmark.processes import free_port
from tests.relay import scenarios
from tests.relay.bindings import Grpc, JsonRpc, Legacy, Rest
from tests.relay.comparing import comparable, differences
from tests.relay.stage import KINDS
from tests.relay.wiretap import Wiretap

ENDPOINT = "/agents/team/analyst/a2a"


@pytest.fixture
def settings(settings):
    return replace(settings, grpc_port=free_port())


def assert_none(found):
    if found:
        pytest.fail("\n".join(found), pytrace=False)


@pytest.mark.parametrize("name", KINDS)
def test_an_agent_and_its_caller_see_the_same_through_the_gateway(name, start, served, token, http):
    agent = start(name)
    binding = agent.kind.binding
    assert_none(agent.compare(binding(http, agent.url), binding(http, served.url + ENDPOINT, token)))


@pytest.mark.parametrize("binding", ["JSON-RPC 0.3", "HTTP+JSON", "gRPC"])
def test_so_does_a_caller_on_another_binding_than_the_agent(binding, start, served, token, http):
    agent = start("python")
    with grpc.insecure_channel(f"127.0.0.1:{served.settings.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
        direct, relayed = {
            "JSON-RPC 0.3": (Legacy, Legacy(http, served.url + ENDPOINT, token)),
            "HTTP+JSON": (JsonRpc, Rest(http, served.url + ENDPOINT, token)),
            "gRPC": (JsonRpc, Grpc(channel, "team/analyst", token)),
        }[binding]
        assert_none(agent.compare(direct(http, agent.url), relayed))


def test_a_lost_field_is_noticed(start, served, token, http):
    agent = start("python")
    direct = agent.hold(scenarios.every_field, JsonRpc(http, agent.url), streaming=True)
    with Wiretap(served.url) as proxy:

        def through_the_proxy(**lose):
            proxy.lose = {"request": None, "reply": None} | lose
            relayed = agent.hold(scenarios.every_field, JsonRpc(http, proxy.url + ENDPOINT, token), streaming=True)
            assert not relayed["failure"]
            return [line.partition(": ")[0] for line in differences(direct, relayed)]

        assert through_the_proxy() == []
        for way, lost, noticed_at in [
            ("request", "params.metadata", ".agent[2].params.metadata"),
            ("request", "message.referenceTaskIds", ".agent[2].params.message.referenceTaskIds"),
            ("request", "parts.metadata.more.none", ".agent[2].params.message.parts[0].metadata.more.none"),
            ("request", "acceptedOutputModes", ".agent[2].params.configuration"),
            ("request", "baggage", ".agent[2].baggage"),
            ("reply", "A2A-Extensions", ".caller[4].A2A-Extensions"),
            ("reply", "statusUpdate.metadata", ".caller[0].got[1].statusUpdate.metadata"),
            ("reply", "lastChunk", ".caller[0].got[4].artifactUpdate.lastChunk"),
            ("reply", "artifacts.description", ".caller[1].got[0].task.artifacts[0].description"),
        ]:
            assert noticed_at in through_the_proxy(**{way: lost})


def test_ids_may_be_renamed_but_not_mixed_up():
    def record(first, second, referenced, artifact="0" * 32):
        sent = [{"taskId": first}, {"taskId": second}, {"referenceTaskIds": [referenced], "artifactId": artifact}]
        return comparable(sent, said_by_agent="0" * 32)

    assert record("a", "b", "a") == record("x", "y", "x")
    assert record("a", "b", "a") != record("x", "y", "y")
    assert record("a", "b", "a") != record("x", "y", "a")
    assert record("a", "b", "a") != record("x", "y", "x", artifact="1" * 32)

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from openapi_spec_validator import validate
from starlette.routing import Match

from handoff import HandoffError
from handoff.adapters.common.routes import ROUTES
from handoff.adapters.http import readiness, server
from handoff.gateway.registry import OPERATIONS


@pytest.fixture
def http(served):
    with httpx.Client(base_url=served.url, headers={"Authorization": f"Bearer {served.token('ana')}"}) as client:
        yield client


def test_a_handoff_goes_from_open_to_completed_over_plain_http(http):
    made = http.post("/memory/handoffs", json={"goal": "Fix the login test", "next": "Rerun it"})
    assert (made.status_code, made.json()["state"]) == (201, "open")
    code = made.json()["code"]

    resumed = http.post(f"/memory/handoffs/{code.lower()}/resume").json()
    assert "Rerun it" in resumed["brief"]
    assert http.patch(f"/memory/handoffs/{code}", json={"summary": "Half way"}).json()["version"] == 2
    http.post(f"/memory/handoffs/{code}/complete", json={"result": {"fixed": 1}, "lease": resumed["lease"]})

    assert http.get(f"/memory/handoffs/{code}").json()["result"] == {"fixed": 1}
    assert [item["code"] for item in http.get("/memory/handoffs?state=open&state=completed").json()["items"]] == [code]
    assert http.get("/memory/handoffs?state=open&cursor=").json()["items"] == []
    assert http.delete(f"/memory/handoffs/{code}").status_code == 200
    assert http.get(f"/memory/handoffs/{code}").status_code == 404


def test_get_waits_for_the_result(served):
    ana, ben = served.client("ana"), served.client("ben")
    code = ana.create(goal="Count the rows").code
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ana.get, code, wait=30)
        ben.complete(code, 42, lease=ben.resume(code).lease)
        assert waiting.result().result == 42


def test_the_idempotency_key_header_makes_a_retry_safe(http):
    first, second = (
        http.post("/memory/handoffs", json={"goal": "Once"}, headers={"Idempotency-Key": "k"}) for _ in "12"
    )
    assert first.json()["handoff_id"] == second.json()["handoff_id"]


@pytest.mark.parametrize(
    ("body", "status", "code", "named"),
    [
        (b'{"goal": ', 400, "invalid_input", "line 1"),
        (b"[]", 400, "invalid_input", "object"),
        (b"\xff\xfe\xfa", 400, "invalid_input", "UTF-8"),
        (b'{"goal": "a", "facts": 7}', 400, "invalid_input", "facts"),
        (b"[" * 100_000, 413, "too_large", "max_nesting"),
        (b" " * 5_000_000, 413, "too_large", "max_request_bytes"),
        (iter([b" " * 1_000_000] * 5), 413, "too_large", "max_request_bytes"),
    ],
    ids=["broken", "list", "binary", "type", "deep", "large", "large in chunks"],
)
def test_a_bad_body_gets_a_problem_that_names_the_cause(http, body, status, code, named):
    refused = http.post("/memory/handoffs", content=body)
    problem = refused.json()
    assert refused.headers["content-type"] == "application/problem+json"
    assert (refused.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert named in problem["detail"]
    assert http.get("/memory/handoffs").json()["items"] == []


@pytest.mark.parametrize(("method", "path", "status"), [("GET", "/nowhere", 404), ("PUT", "/memory/handoffs", 405)])
def test_an_unknown_route_points_to_the_known_ones(http, method, path, status):
    refused = http.request(method, path)
    assert (refused.status_code, refused.json()["code"]) == (status, "no_route")


def test_health_and_readiness_are_open_and_only_a_token_gets_details(served, http):
    assert httpx.get(f"{served.url}/health").json() == {"status": "ok"}
    assert http.get("/ready").json() == {"status": "ready", "database": "sqlite"}
    assert httpx.get(f"{served.url}/ready").json() == {"status": "ready"}
    for headers in ({"Authorization": "Bearer hof_wrong"}, {"Authorization": "Basic YTpi"}):
        refused = httpx.get(f"{served.url}/ready", headers=headers)
        assert (refused.status_code, refused.json()["code"]) == (401, "unauthenticated")
        assert refused.headers["www-authenticate"].startswith("Bearer")


def test_probes_share_one_check_of_the_store(served, monkeypatch):
    checks, check = [], served.gateway.check_store
    monkeypatch.setattr(served.gateway, "check_store", lambda: checks.append(1) or check())
    monkeypatch.setattr(readiness, "_FRESH_SECONDS", 3600)
    with httpx.Client(base_url=served.url) as http, ThreadPoolExecutor(8) as probes:
        assert set(probes.map(lambda _: http.get("/ready").status_code, range(40))) == {200}
    assert checks == [1]


def test_the_openapi_document_is_valid_and_has_every_operation(served):
    document = httpx.get(f"{served.url}/openapi.json").json()
    validate(document)
    described = {operation["operationId"] for path in document["paths"].values() for operation in path.values()}
    assert described >= OPERATIONS.keys()
    assert document["servers"] == [{"url": served.url}]


def test_every_operation_is_reached_by_its_route_and_takes_no_name_from_a_handoff(served):
    mounted = list(zip(ROUTES, server.routes(served.gateway), strict=False))
    for route in ROUTES:
        request = {"type": "http", "method": route.method, "path": re.sub(r"\{\w+\}", "x", route.path)}
        fitting = [each.path for each, served_as in mounted if served_as.matches(request)[0] is Match.FULL]
        rivals = fitting[:1] if route.path_fields else fitting
        assert rivals == [route.path], f"{route.method} {route.path} also fits another route. Move or rename it."


def test_the_manual_has_every_error_code():
    manual = Path("docs/reference/http.md").read_text()
    quoted = set(re.findall(r"`([^`\n]+)`", manual))
    assert {kind.code for kind in HandoffError.kinds() if kind.__module__ == HandoffError.__module__} - quoted == set()

import httpx
import pytest


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:8470"}, 200),
        ({"Host": "10.1.2.3"}, 200),
        ({"Host": "Handoff.Example.com"}, 200),
        ({"Host": "inside.example:8470"}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost/x"}, 421),
        ({"Origin": "https://handoff.example.com"}, 200),
        ({"Origin": "https://tools.example"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(serve, headers, status):
    served = serve(
        public_url="https://handoff.example.com/x",
        allowed_hosts=("inside.example",),
        allowed_origins=("https://tools.example/",),
    )
    assert httpx.get(f"{served.url}/health", headers=headers).status_code == status


def test_an_allowed_origin_passes_a_browsers_preflight(serve):
    served = serve(allowed_origins=("https://tools.example",))
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    answer = httpx.options(f"{served.url}/mcp", headers={"Origin": "https://tools.example", **asking})
    assert answer.headers["access-control-allow-origin"] == "https://tools.example"

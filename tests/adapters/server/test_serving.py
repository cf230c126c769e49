from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from handoff import Client, errors


def test_the_first_start_makes_the_owners_token_and_never_logs_it(spawn):
    server = spawn()
    path = server.home / "owner-token"
    token = path.read_text().strip()
    assert path.stat().st_mode & 0o777 == 0o600

    assert server.stop() == 0
    server.start()
    with Client(server.url, token) as owner:
        assert owner.whoami().subject == "owner"
    assert token not in server.log


def test_a_stopping_server_tells_those_who_wait(spawn):
    server = spawn(max_streams=1)
    ana = server.client("ana")
    code = ana.create(goal="Wait for me").code
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(ana.get, code, wait=600) for _ in range(2)]
        [refused], [waiting] = wait(waits, return_when=FIRST_COMPLETED)
        assert isinstance(refused.exception(), errors.RateLimited)  # So the other one has its place.
        assert server.stop() == 0
        with pytest.raises(errors.Unavailable, match="The gateway is stopping"):
            waiting.result()
    assert "Traceback" not in server.log


def test_no_auth_serves_the_owner_on_loopback_only(serve):
    with Client(serve(no_auth=True).url) as anyone:
        assert anyone.whoami().subject == "owner"
    for exposed in ({"host": "0.0.0.0"}, {"public_url": "https://handoff.example.com"}):
        with pytest.raises(errors.Misconfigured, match="loopback"):
            serve(no_auth=True, **exposed)


def test_a_port_in_use_is_named(serve, served):
    with pytest.raises(errors.Misconfigured, match="something else listens"):
        serve(port=int(served.url.rpartition(":")[2]))

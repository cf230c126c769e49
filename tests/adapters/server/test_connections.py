"""What a client with no token can hold."""

import http.client
import json
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.support.remote_agents import eventually

GET = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
UPLOAD = b"POST /oauth/register HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10000\r\n\r\n"
CHUNKED = b"POST /oauth/register HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"


def connect(server, sent=b""):
    client = server.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 30))
    client.sendall(sent)
    return client


def answer(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, json.loads(response.read()).get("limit")


def is_closed(client):
    with suppress(ConnectionError):
        while client.recv(65_536):
            pass
    return True


@pytest.mark.parametrize(
    "sent",
    [
        GET + b"X: " + b"a" * 100_000,
        GET + b"a:b\r\n" * 20_000,
        b"GET /" + b"a" * 100_000,
        CHUNKED + b"0\r\n" + b"a:b\r\n" * 20_000,
    ],
    ids=["one", "many", "url", "trailers"],
)
def test_endless_headers_are_refused_and_logged(served, caplog, sent):
    client = connect(served, sent)
    assert answer(client) == (431, "max_header_bytes")
    assert is_closed(client)
    assert "Dropped 1 connection(s) over the limit max_header_bytes." in caplog.messages


def test_long_headers_count_for_each_request_alone(served):
    client = connect(served)
    for _ in range(3):
        client.sendall(GET + b"Cookie: " + b"a" * 60_000 + b"\r\n\r\n")
        assert answer(client) == (200, None)


@pytest.mark.parametrize("sent", [GET, UPLOAD + b"{"], ids=["head", "body"])
def test_a_request_that_stalls_times_out_and_a_wait_does_not(serve, sent):
    server = serve(request_timeout=1)
    client = connect(server, sent)
    assert server.client("ana", agent="bot").claim(wait=1.5).handoff is None
    assert answer(client) == (408, "request_timeout")
    assert is_closed(client)


def test_the_oldest_unfinished_upload_makes_room(serve):
    server = serve(max_request_bytes=10_000, max_arriving_bytes=21_000)
    clients = []
    for _ in range(3):
        clients.append(connect(server, UPLOAD + b" " * 9000))
        assert answer(connect(server, GET + b"\r\n")) == (200, None)
    assert answer(clients[0]) == (503, "max_arriving_bytes")
    for client in clients[1:]:
        client.sendall(b" " * 1000)
        assert answer(client) == (400, None)


def test_a_caller_with_no_token_is_refused_before_its_body_is_read(served):
    assert answer(connect(served, UPLOAD.replace(b"/oauth/register", b"/a2a"))) == (401, None)
    assert answer(connect(served, UPLOAD.replace(b"10000", b"4000000"))) == (400, None)


def test_a_client_that_stops_reading_its_reply_is_dropped(serve, caplog):
    server = serve(request_timeout=0.5)
    ana = server.client("ana")
    made = ana.create(goal="Read these")
    lease = ana.resume(made.handoff_id).lease
    for _ in range(8):
        ana.attach(made.handoff_id, lease=lease, artifacts=[{"text": "." * 2_000_000}])
    head = f"GET /memory/handoffs/{made.handoff_id} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "
    connect(server, f"{head}{server.token('ana')}\r\n\r\n".encode())
    eventually(lambda: "Dropped 1 connection(s) over the limit request_timeout." in caplog.messages)


def test_idle_connections_make_room_and_a_waiting_caller_keeps_its_place(serve, caplog):
    server = serve(max_connections=5)
    body, token = b'{"wait": 60}', server.token("ben", agent="bot").encode()
    head = b"POST /memory/handoffs/claim HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %b\r\n" % token
    waiting = connect(server, head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    assert answer(connect(server, GET + b"\r\n")) == (200, None)
    idle = [connect(server) for _ in range(20)]

    assert answer(idle[0]) == (503, "max_connections")
    server.client("ana").create(goal="Ship", target_agent="bot")
    assert answer(waiting) == (200, None)
    assert caplog.messages.count("Dropped 1 connection(s) over the limit max_connections.") == 1


def test_a_few_pipelined_requests_are_answered_and_a_flood_is_not(served, caplog):
    few = connect(served, (GET + b"\r\n") * 2 + GET + b"Connection: close\r\n\r\n")
    assert few.makefile("rb").read().count(b"200 OK") == 3
    assert is_closed(connect(served, (GET + b"\r\n") * 1000))
    assert "Dropped 1 connection(s) over the limit on pipelined requests." in caplog.messages


@pytest.mark.parametrize(("hard", "room"), [(1024, 768), (4096, 2000)])
def test_the_limit_on_open_files_is_raised_as_far_as_it_may_be(hard, room):
    script = f"""
import resource
from handoff.adapters.server.connections import room_for_connections
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, {hard}))
print(room_for_connections(2000))"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (int(ran.stdout), "ulimit -n" in ran.stderr) == (room, room < 2000)

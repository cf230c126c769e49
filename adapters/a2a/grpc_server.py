"""The gRPC binding: the SDK's servicer over `Handler`. Importing it needs the `grpc` extra."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import unquote

import grpc
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.grpc_handler import GrpcHandler
from a2a.types.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.utils.error_handlers import A2A_DOMAIN
from a2a.utils.errors import A2A_ERROR_REASONS, A2AError
from a2a.utils.grpc_status import status_to_grpc
from google.rpc import error_details_pb2, status_pb2

from handoff.adapters.a2a.context import CURRENT_VERSION, DOOR, Context, check_version, with_headers
from handoff.adapters.a2a.errors import status_of
from handoff.adapters.a2a.handler import Handler
from handoff.adapters.a2a.service import Service
from handoff.adapters.throttle import client_address
from handoff.adapters.tracing import TRACE_FIELDS
from handoff.adapters.web import identify
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import Misconfigured
from handoff.gateway.limits.callers import VISIT, Visit

_LONGEST_DETAIL = 1000  # An error travels in the trailers, and clients refuse more than 8 KiB of those.


@asynccontextmanager
async def serving_grpc(gateway: Gateway, base_url: str, grace_seconds: float) -> AsyncIterator[None]:
    settings = gateway.settings

    async def context_of(call: ServerCallContext) -> Context:
        rpc = call.state["grpc_context"]
        given = rpc.invocation_metadata() or ()
        metadata = dict(iter(given))
        authorization = metadata.get("authorization", "")
        peer = unquote(rpc.peer()).partition(":")[2].rpartition(":")[0].strip("[]")  # From ipv4:HOST:PORT.
        forwarded = [(b"x-forwarded-for", value.encode()) for name, value in given if name == "x-forwarded-for"]
        address = client_address({"client": (peer, 0), "headers": forwarded}, settings)
        VISIT.set(Visit(address))  # Each call runs in a task of its own.
        caller = await identify(gateway, DOOR, authorization, metadata.get("handoff-agent", ""), address)
        check_version(metadata.get("a2a-version"), (CURRENT_VERSION,))
        trace_context = {field: ",".join(value for name, value in given if name == field) for field in TRACE_FIELDS}
        context = Context(caller, lambda: base_url, trace_context=trace_context)
        return with_headers(context, lambda wanted: [value for name, value in given if name == wanted])

    # A server that never started logs itself at DEBUG as it is freed, and a handler that keeps the record then crashes.
    internals = logging.getLogger("grpc._cython.cygrpc")
    internals.setLevel(max(logging.INFO, internals.getEffectiveLevel()))
    server = grpc.aio.server(
        options=[
            ("grpc.max_receive_message_length", settings.max_request_bytes),
            ("grpc.so_reuseport", 0),  # Or a second server would share the port in silence.
            ("grpc.keepalive_time_ms", 30_000),  # Keeps an idle stream open through proxies, and finds a dead one.
            ("grpc.http2.max_pings_without_data", 0),
            ("grpc.http2.min_ping_interval_without_data_ms", 1000),  # Clients may send their own keepalives.
            ("grpc.keepalive_permit_without_calls", 1),
        ]
    )
    add_A2AServiceServicer_to_server(_Servicer(Handler(Service(gateway), context_of)), server)  # type: ignore[no-untyped-call]
    host = settings.host.strip("[]")
    address = f"[{host}]:{settings.grpc_port}" if ":" in host else f"{host}:{settings.grpc_port}"
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise Misconfigured(
            f"Cannot listen for gRPC on {address}: something else may listen there. Change HANDOFF_GRPC_PORT."
        ) from None
    await server.start()
    try:
        yield
    finally:
        await server.stop(grace_seconds)


class _Servicer(GrpcHandler):
    async def abort_context(self, error: A2AError, context: Any) -> None:
        """The SDK's leaves out the ErrorInfo's metadata, and has no status for a bad token."""
        metadata = {name: value for name, value in (error.data or {}).items() if len(value.encode()) <= _LONGEST_DETAIL}
        message = error.message.encode()[:_LONGEST_DETAIL].decode(errors="ignore")
        status = status_pb2.Status(code=grpc.StatusCode[status_of(error)[1]].value[0], message=message)
        status.details.add().Pack(
            error_details_pb2.ErrorInfo(reason=A2A_ERROR_REASONS[type(error)], domain=A2A_DOMAIN, metadata=metadata)
        )
        await context.abort(*status_to_grpc(status))

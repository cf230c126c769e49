"""The commands that keep running. Each imports its own protocol SDK."""

from typing import Any

import click

from handoff.adapters.cli.invocation import Family, Invocation, given

family = Family("Run")


@family.command("serve", agent=False)
@click.option("--host", metavar="HOST", help="The address to listen on; 127.0.0.1 by default.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="PORT", help="8470 by default; 0 picks a free one.")
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="How many processes serve; 1 by default.")
@click.option("--log-format", type=click.Choice(["text", "json"]), help="text by default.")
@click.option("--no-auth", is_flag=True, help="Treat every caller as the owner. Loopback only.")
def serve(run: Invocation, **flags: Any) -> None:
    """Run the gateway: A2A, MCP and HTTP on one port."""
    from handoff.adapters.server import serving, supervisor

    run.flags |= given(flags)
    (supervisor.supervise if run.settings.workers > 1 else serving.serve)(run.settings)


@family.command("mcp")
@click.option("--toolsets", metavar="NAMES", help="Of handoff, memory and agents. By default handoff,memory.")
def mcp(run: Invocation, **flags: Any) -> None:
    """Serve MCP on standard input and output."""
    from handoff.adapters.mcp.stdio import serve_stdio
    from handoff.gateway.telemetry.export import start_exporting

    run.flags |= given(flags)
    start_exporting()
    serve_stdio(run.settings)


@family.command("demo", agent=False)
@click.option("--ui", is_flag=True, help="Fill a scratch gateway and keep its dashboard running, until Ctrl-C.")
def demo(run: Invocation, ui: bool) -> None:
    """Watch a task go from an A2A agent to an MCP client and back, and a call outlast an outage."""
    if ui:
        from handoff.adapters.demo import dashboard

        dashboard.run_demo(run.settings.port)
    else:
        from handoff.adapters.demo import round_trip

        round_trip.run_demo()

from handoff.adapters.cli.invocation import Family

family = Family("Dashboard")


@family.command("ui", agent=False)
def ui() -> None:
    """Open the dashboard, signed in."""

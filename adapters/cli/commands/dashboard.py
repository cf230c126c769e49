"""`handoff ui`."""

import sys

import click

from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Run")


@family.command("ui", agent=False)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def ui(run: Invocation, no_browser: bool) -> None:
    """Open the dashboard, signed in."""
    import threading
    import webbrowser

    from handoff.adapters.cli import terminal
    from handoff.adapters.server.dashboard import open_dashboard

    def show(link: str, advice: str) -> None:
        if run.as_json:
            terminal.say_json({"url": link})
        else:
            terminal.say(link)
        sys.stdout.flush()
        run.advise(advice)
        if not no_browser:  # Opening some browsers returns only when they are closed.
            opening = threading.Thread(target=webbrowser.open, args=(link,), daemon=True)
            opening.start()
            opening.join(2)

    open_dashboard(run.settings, show)

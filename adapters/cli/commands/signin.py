"""Logging this machine in to a gateway, and out again."""

import sys

import click

from handoff.adapters.cli import terminal
from handoff.adapters.cli.commands.bringing import where_local_work_is
from handoff.adapters.cli.invocation import Family, Invocation

family = Family("Teams")

_LONGEST_TOKEN = 16_384


@family.command("login", agent=False)
@click.argument("url", required=False)
@click.option("--no-browser", is_flag=True, help="Show a code to enter in any browser. The default over SSH.")
@click.option("--with-token", is_flag=True, help="Read an API token from standard input.")
def login(run: Invocation, url: str | None, no_browser: bool, with_token: bool) -> None:
    """Sign in to a team's gateway.

    From then on, commands, `handoff mcp` and `handoff work` use that gateway. URL defaults to HANDOFF_URL, then to
    that of the last login. An MCP server that is already running stays where it was until it is restarted. `serve`
    and `admin`, apart from `admin offboard`, ignore the login.

    The login is kept in login.json in the home folder, which must stay writable so that it can be refreshed. A home
    folder holds one login, and a new one revokes the last. When it expires, commands fail: they never fall back to
    this machine's store. SSL_CERT_FILE names a private certificate authority.
    """
    from urllib.parse import urlsplit

    from handoff.adapters.auth.cli_login import flows, saved
    from handoff.adapters.client.client import Client
    from handoff.gateway.base.settings import is_loopback

    settings = run.settings
    if not (url := url or settings.url):
        if not (earlier := saved.read_login(settings.home)):
            raise click.UsageError("Name the gateway, as in `handoff login https://handoff.example.com`.")
        url = earlier.url
    url = flows.gateway_url(url)
    if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        terminal.tell("Note: this URL has no TLS, so anyone on the network can read your token.")
    made = saved.Login(url, _token()) if with_token else flows.sign_in(url, terminal.tell, browser=not no_browser)
    with Client(made.url, made.access_token) as client:
        me = client.whoami()
    flows.keep(settings.home, made, terminal.tell)
    run.show(me, lambda me: f"Logged in to {made.url} as {terminal.one_line(me.subject)}.")
    run.advise("\n".join(where_local_work_is(settings)))
    if settings.token:
        run.advise("Note: HANDOFF_TOKEN, or `token` in config.toml, comes before this login. Remove it.")
    if settings.url and not saved.same_gateway(settings.url, made.url):
        run.advise(f"Note: HANDOFF_URL, or `url` in config.toml, still sends commands to {settings.url}. Remove it.")


@family.command("logout", agent=False)
@click.option("--force", is_flag=True, help="Remove the login even if the gateway cannot be reached to revoke it.")
def logout(run: Invocation, force: bool) -> None:
    """Revoke the login, and go back to the store on this machine.

    An API token is removed but not revoked, since it may be in use elsewhere.
    """
    from handoff.adapters.auth.cli_login import flows

    ended, revoked = flows.end(run.settings.home, force=force)
    if run.as_json:
        terminal.say_json({"url": ended.url if ended else None, "revoked": revoked})
        return
    terminal.say(f"Logged out of {ended.url}." if ended else "You are not logged in.")
    if ended and not revoked:
        run.advise("Note: the token itself still works. `handoff token revoke` ends it.")


def _token() -> str:
    from handoff.adapters.markdown.packets.reading import decode

    if terminal.is_terminal(sys.stdin):
        typed = str(click.prompt("API token", hide_input=True, err=True))
    else:
        typed = decode(sys.stdin.buffer.read(_LONGEST_TOKEN) if sys.stdin else b"")
    if len(words := typed.split()) != 1:
        raise click.UsageError("Give one token on standard input, as in `handoff login URL --with-token < token.txt`.")
    return words[0]

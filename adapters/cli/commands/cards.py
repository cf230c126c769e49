"""Looking at an Agent Card, and checking who signed it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from handoff.adapters.cli import inputs, terminal, views
from handoff.adapters.cli.invocation import Family, Invocation

if TYPE_CHECKING:
    from a2a.types import AgentCard

family = Family("Agents", card="Show or verify an A2A Agent Card.")

_PROVES = {
    "pinned": "The card is unchanged since the key that you named signed it.",
    "origin": "The key came from the same server as the card, so this proves no more than the connection did. "
    "To notice a change of signer, pass this thumbprint with --thumbprint from now on.",
}


@family.command("card show", agent=False)
@click.argument("source", required=False)
def show(run: Invocation, source: str | None) -> None:
    """Show an Agent Card. SOURCE is its URL, an agent's base URL, a file or -; by default, your gateway."""
    from handoff.agent_card.reading import parse

    card, _ = _load(run, source)
    parsed = parse(card)
    if run.as_json:
        terminal.say_json(card)
    else:
        terminal.say(_view(parsed))


@family.command("card verify", agent=False)
@click.argument("source", required=False)
@click.option("--keys", metavar="FILE|URL", help="Trust only these keys: a JWK or a JWK Set.")
@click.option("--thumbprint", "thumbprints", metavar="TEXT", multiple=True, help="Trust only this key. Repeatable.")
def verify(run: Invocation, source: str | None, keys: str | None, thumbprints: tuple[str, ...]) -> None:
    """Check an Agent Card's signature. SOURCE is as for `card show`."""
    from handoff.adapters.outbound.card_fetching import fetch_keys, published_keys
    from handoff.agent_card import reading, verifying

    card, found_at = _load(run, source)
    name = reading.parse(card).name
    if keys is None:
        trusted = published_keys(run.settings, card, found_at, pinned=bool(thumbprints))
    else:
        trusted = fetch_keys(run.settings, keys) if _is_url(keys) else verifying.keys_in(_read(run, keys))
    if thumbprints and trusted:
        trusted = [key for key in trusted if verifying.thumbprint(key) in thumbprints]
        if not trusted:
            raise verifying.Unverified("No key has the pinned thumbprint. Ask the card's owner if the key has changed.")
    verified = verifying.verify(card, trusted)
    trust = "pinned" if keys or thumbprints else "origin"
    if run.as_json:
        terminal.say_json({"name": name, "url": found_at, "trust": trust, **vars(verified)})
        return
    facts = {"Verified": name, "From": found_at, "Algorithm": verified.algorithm, "Thumbprint": verified.thumbprint}
    terminal.say(views.labelled(facts))
    run.advise(_PROVES[trust])


def _load(run: Invocation, source: str | None) -> tuple[Any, str | None]:
    """The card, and its URL if it was fetched."""
    from handoff.adapters.outbound.card_fetching import fetch_card

    source = source or run.gateway_url
    return fetch_card(run.settings, source) if _is_url(source) else (_read(run, source), None)


def _is_url(source: str) -> bool:
    return "://" in source


def _read(run: Invocation, path: str) -> Any:
    from handoff.gateway.base.json_input import parse_json

    return parse_json(inputs.read_text(run, path) or "")


def _view(card: AgentCard) -> str:
    able = card.capabilities
    features = {"streaming": able.streaming, "push": able.push_notifications, "extended card": able.extended_agent_card}
    about = {
        "Name": card.name,
        "Description": card.description,
        "Version": card.version,
        "Provider": card.provider.organization,
        "Offers": ", ".join(feature for feature, offered in features.items() if offered),
        "Extensions": ", ".join(each.uri + " (required)" * each.required for each in able.extensions),
        "Security": ", ".join(sorted(card.security_schemes)) or "none",
        "Signed": "yes; `handoff card verify` checks it" if card.signatures else "no",
    }
    interfaces = [
        (each.protocol_binding, each.protocol_version, each.url + (f" (tenant {each.tenant})" if each.tenant else ""))
        for each in card.supported_interfaces
    ]
    skills = [(skill.id, skill.description) for skill in card.skills]
    sections = [views.labelled(about), views.table(("BINDING", "VERSION", "ADDRESS"), interfaces)]
    return "\n\n".join(sections + [views.table(("SKILL", "DESCRIPTION"), skills)] * bool(skills))

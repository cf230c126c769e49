from dataclasses import fields
from pathlib import Path

import pytest

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.providers import Provider
from handoff.gateway.base.settings import load_settings

TABLE = '[providers.corp]\nissuer = "https://idp.example.test/"\n'


def providers(home, config="", **variables):
    (home / "config.toml").write_text(config)
    environ = {f"HANDOFF_SSO_{name.upper()}": value for name, value in variables.items()}
    return load_settings(environ, home=home).providers


def test_a_variable_completes_the_files_provider_and_a_setting_overrides_the_preset(tmp_path):
    [corp] = providers(tmp_path, TABLE + 'kind = "Okta"\nagent_claim = "app"', client_secret="hush", login_scopes="a b")
    assert (corp.issuer, corp.client_secret, corp.login_scopes) == ("https://idp.example.test/", "hush", ("a", "b"))
    assert (corp.subject_claim, corp.agent_claim) == (("uid", "sub"), ("app",))
    assert "hush" not in repr(corp)


def test_variables_alone_give_a_provider_even_from_its_discovery_url(tmp_path):
    issuer = "https://login.microsoftonline.com/t1/v2.0"
    [entra] = providers(tmp_path, kind="entra", client_id="c", issuer=f"{issuer}/.well-known/openid-configuration")
    assert (entra.name, entra.issuers) == ("sso", (issuer, "https://sts.windows.net/t1/"))
    assert entra.audiences(None) == ("api://c", "c")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("providers = 3", "a table of its own"),
        ("[providers.corp]", "needs an issuer"),
        (TABLE.replace("https", "http"), "must be an https URL"),
        (TABLE.replace("https://", "https://["), "must be an https URL"),
        (TABLE.replace("corp", '"a:b"'), "cannot be named"),
        (TABLE + 'audiance = "x"', "providers.corp.audiance in"),
        (TABLE + 'kind = "ldap"', "must be one of generic"),
        (TABLE + 'kind = "google"', "needs `domains`"),
        (TABLE + 'default_scopes = "all"', "may hold only handoff:read"),
        (TABLE + TABLE.replace("corp", "again"), "same issuer"),
    ],
)
def test_a_bad_provider_stops_the_start_with_the_cause(tmp_path, config, cause):
    with pytest.raises(Misconfigured, match=cause):
        providers(tmp_path, config)


def test_the_manual_has_every_setting_of_a_provider():
    manual = (Path(__file__).parents[3] / "docs/reference/generated/settings.md").read_text()
    assert [setting.name for setting in fields(Provider) if f"`{setting.name}`" not in manual] == []

import tomllib

import pytest

from handoff.gateway.base.settings import load_settings
from tests.test_docs import examples

PAGES = ("docs/operate/sign-in.md", "docs/operate/deploy.md")


@pytest.mark.parametrize(
    "config", [config for page in PAGES for config in examples(page, "toml")], ids=lambda text: text.split()[0]
)
def test_each_configuration_in_the_manual_loads_as_written(tmp_path, config):
    (tmp_path / "config.toml").write_text(config)
    settings, written = load_settings({}, home=tmp_path), tomllib.loads(config)

    issuers = {name: table["issuer"] for name, table in written.pop("providers", {}).items()}
    assert {provider.name: provider.issuer for provider in settings.providers} == issuers
    for name, value in written.items():
        assert getattr(settings, name) == (tuple(value) if isinstance(value, list) else value)

import pytest

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(tmp_path):
    config = '\ufeffport = 1\nlease = "90m"\nagent = "file"\nallowed_hosts = ["a", "b"]\nno_auth = true\n'
    (tmp_path / "config.toml").write_text(config, encoding="utf-8")
    environ = {"HANDOFF_HOME": str(tmp_path), "HANDOFF_PORT": "2", "HANDOFF_AGENT": "variable", "HANDOFF_LEASE": ""}

    settings = load_settings(environ, port=0, agent=None)

    assert (settings.port, settings.agent, settings.lease) == (0, "variable", 5400)
    assert (settings.allowed_hosts, settings.no_auth, settings.open_lifetime) == (("a", "b"), True, 7 * 86_400)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("lease", "20", 20),
        ("lease", "0.5", 0.5),
        ("lease", "1.5H", 5400),
        ("open_lifetime", "2 weeks", 14 * 86_400),
        ("dedupe_window", "0", 0),
        ("no_auth", "Off", False),
        ("allowed_hosts", "a, b,", ("a", "b")),
        ("public_url", "https://example.com/handoff/", "https://example.com/handoff"),
    ],
)
def test_a_variable_is_read_in_its_everyday_forms(tmp_path, name, text, value):
    assert getattr(load_settings({f"HANDOFF_{name.upper()}": text}, home=tmp_path), name) == value


@pytest.mark.parametrize(
    "assignment",
    "PORT=70000 PORT=x LEASE=soon LEASE=0 LEASE=nan MAX_PAGE=0 MAX_NESTING=500 NO_AUTH=maybe URL=example.com".split(),  # noqa: SIM905
)
def test_a_bad_value_names_where_it_came_from(tmp_path, assignment):
    name, text = f"HANDOFF_{assignment}".split("=")
    with pytest.raises(Misconfigured, match=f"{name} must be"):
        load_settings({name: text}, home=tmp_path)


@pytest.mark.parametrize(("config", "words"), [("prot = 1", "does not know: prot"), ("port = ", "cannot be read")])
def test_a_bad_file_is_named(tmp_path, config, words):
    (tmp_path / "config.toml").write_text(config)
    with pytest.raises(Misconfigured, match=rf"config\.toml.*{words}"):
        load_settings({}, home=tmp_path)


def test_printing_settings_shows_no_secret(tmp_path):
    environ = dict.fromkeys(("HANDOFF_TOKEN", "HANDOFF_ENCRYPTION_KEY", "HANDOFF_DATABASE_URL"), "hunter2")
    assert "hunter2" not in repr(load_settings(environ, home=tmp_path))

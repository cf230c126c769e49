import os
import subprocess
from functools import partial

import pytest

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import load_settings
from tests.support.servers import HANDOFF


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


def links(*services):
    """What Kubernetes sets for these Services, and Docker for links to containers of these names."""
    kubernetes = {"SERVICE_HOST": "10.96.0.7", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    both = {"PORT": "tcp://10.96.0.7:80", "PORT_80_TCP": "tcp://10.96.0.7:80", "PORT_53_UDP_ADDR": "10.96.0.7"}
    docker = {"NAME": "/web/gateway", "ENV_HANDOFF_PORT": "8470"}
    return [
        {f"{service.upper().replace('-', '_')}_{name}": value for service in services for name, value in kind.items()}
        for kind in (kubernetes | both, docker | both, docker, {"PORT": "udp://[fd00::7]:53"})
    ]


@pytest.mark.parametrize("injected", links("handoff", "handoff-grpc", "handoff-sso", "handoff-sso-proxy"))
def test_variables_that_describe_a_neighbour_are_no_settings(tmp_path, injected):
    (tmp_path / "config.toml").write_text("port = 9000")
    own = {"HANDOFF_HOME": str(tmp_path), "HANDOFF_SSO_ISSUER": "https://sso.test", "HANDOFF_AGENT": "bot"}
    assert load_settings(own | injected) == load_settings(own)
    assert load_settings(own | injected | {"HANDOFF_PORT": "7"}).port == 7


def test_commands_and_hooks_work_beside_a_service_named_handoff(tmp_path):
    environment = os.environ | links("handoff", "handoff-grpc")[0] | {"HANDOFF_HOME": str(tmp_path / "home")}
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    run = partial(subprocess.check_output, env=environment, cwd=tmp_path, text=True)
    run([*HANDOFF, "hook", "codex", "UserPromptSubmit"], input='{"session_id": "s1", "prompt": "Round the totals"}')
    assert "Round the totals" in run([*HANDOFF, "observation", "list"])


@pytest.mark.parametrize(
    "url",
    ["proxy:3128", "socks5://proxy", "http://a:hunter2#x@proxy", "http://a:hunter2@proxy:99999", "http://proxy/x.pac"],
)
def test_a_proxy_that_is_no_url_is_refused_without_its_password(tmp_path, url):
    with pytest.raises(Misconfigured, match="HANDOFF_OUTBOUND_PROXY must be a URL") as refusal:
        load_settings({"HANDOFF_HOME": str(tmp_path), "HANDOFF_OUTBOUND_PROXY": url})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["http://proxy", "https://a:hunter2%40@proxy.test:8443/", "http://[fd00::1]:3128"])
def test_a_proxy_is_kept_out_of_the_settings_text(tmp_path, url):
    settings = load_settings({"HANDOFF_HOME": str(tmp_path), "HANDOFF_OUTBOUND_PROXY": f" {url}\n"})
    assert (settings.outbound_proxy, url in repr(settings)) == (url, False)

"""The Helm chart, rendered by Helm. There is no cluster: a process stands for a pod, and loopback for its address."""

import re
import shlex
import socket
import subprocess
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest
import yaml

from conformance.benchmark.processes import free_port
from handoff import Client
from tests.support.postgresql import postgresql_server
from tests.support.programs import INSTALLED, isolated, require
from tests.support.remote_agents import eventually
from tests.support.servers import HANDOFF

CHART = Path("deploy/helm/handoff").absolute()
LEAST = {"image": {"repository": "registry.test/handoff"}, "encryptionKey": {"existingSecret": "handoff"}}
MANUAL = Path("docs/operate/deploy.md").read_text() + Path("docs/operate/monitor.md").read_text()
DOCUMENTED = yaml.safe_load(re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1])
EVERYTHING = DOCUMENTED | {
    "grpc": {"enabled": True},
    "serviceMonitor": {"enabled": True, "token": {"existingSecret": "metrics"}, "labels": {"release": "prometheus"}},
    "secretSettings": {"outbound_proxy": {"name": "handoff", "key": "proxy"}},
    "nodeSelector": {"pool": "a"},
    "podLabels": {"team": "platform"},
    "extraEnv": [{"name": "OTEL_SERVICE_NAME", "value": "gateway"}],
}
# What Kubernetes adds for Services of these names, unless a pod turns that off.
LINKS = {"HANDOFF_PORT": "tcp://10.96.0.7:80", "HANDOFF_GRPC_PORT": "tcp://10.96.0.8:8471"}


@pytest.fixture
def helm(tmp_path):
    def run(*words, values):
        (tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
        command = [require("helm", INSTALLED / "helm/bin"), *words, CHART, "--values", "values.yaml"]
        return subprocess.run(command, **isolated(tmp_path), capture_output=True, text=True)

    return run


@pytest.fixture
def render(helm):
    def by_kind(values):
        done = helm("template", "handoff", "--namespace", "agents", values=values)
        assert done.returncode == 0, done.stderr
        return {each["kind"]: each for each in yaml.safe_load_all(done.stdout) if each}

    return by_kind


class Pod(ExitStack):
    """Runs the Deployment's container in a folder, with its variables, Secrets and mounts."""

    def __init__(self, objects, secrets, folder):
        super().__init__()
        (self.container,) = objects["Deployment"]["spec"]["template"]["spec"]["containers"]
        self.ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        self.url, self._log = f"http://127.0.0.1:{self.ports['http']}", folder / "log"
        for mount in self.container["volumeMounts"]:
            path = folder / mount["mountPath"].lstrip("/")
            if "subPath" in mount:
                path.write_text(objects["ConfigMap"]["data"][mount["subPath"]])
            else:
                path.mkdir(parents=True)
        variables = dict(LINKS)
        for each in self.container["env"]:
            secret = each.get("valueFrom", {}).get("secretKeyRef")
            variables[each["name"]] = secrets[secret["name"]][secret["key"]] if secret else each["value"]
        variables["HANDOFF_HOME"] = f"{folder}{variables['HANDOFF_HOME']}"
        self._inside = isolated(folder, **variables, TMPDIR=f"{folder}/tmp", PYTHONPATH=str(Path("src").absolute()))
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*HANDOFF, *self.container["args"]], **self._inside, stdout=log, stderr=log)
        self.callback(self.process.wait)
        self.callback(self.process.terminate)

    def passes(self, name):
        assert self.process.poll() is None, self._log.read_text()
        probe, headers = self.container[name], {"User-Agent": "kube-probe/1.35", "Connection": "close"}
        url = f"http://127.0.0.1:{self.ports[probe['httpGet']['port']]}{probe['httpGet']['path']}"
        with suppress(httpx.TransportError):
            return 200 <= httpx.get(url, headers=headers, timeout=probe["timeoutSeconds"]).status_code < 400
        return False

    def becomes_ready(self):
        return eventually(lambda: self.passes("startupProbe"), 120) and eventually(
            lambda: self.passes("readinessProbe")
        )

    def token(self, subject):
        """By the manual's own command."""
        words = re.search(rf"kubectl exec \S+ -- handoff (token create --subject {subject} [^|]*)", MANUAL)[1]
        return subprocess.check_output([*HANDOFF, *shlex.split(words)], **self._inside, text=True).strip()


def on_loopback(values):
    return values | {"host": "127.0.0.1", "port": free_port()}


@pytest.mark.parametrize("values", [LEAST, EVERYTHING], ids=["least", "everything"])
def test_it_lints(helm, values):
    linted = helm("lint", "--strict", values=values)
    assert linted.returncode == 0, linted.stdout


def test_one_replica_has_a_volume_and_is_never_run_twice(render):
    objects = render(LEAST)
    assert set(objects) == {"Deployment", "Service", "ServiceAccount", "PersistentVolumeClaim"}
    spec = objects["Deployment"]["spec"]
    pod, claim = spec["template"]["spec"], objects["PersistentVolumeClaim"]["metadata"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})
    assert {"name": "home", "persistentVolumeClaim": {"claimName": claim["name"]}} in pod["volumes"]
    assert claim["annotations"] == {"helm.sh/resource-policy": "keep"}
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    assert pod["containers"][0]["image"] == f"registry.test/handoff:{version}"
    assert f"USER {pod['securityContext']['runAsUser']}:" in Path("deploy/Dockerfile").read_text()
    assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]


def test_the_objects_find_each_other(render):
    objects = render(EVERYTHING)
    assert not {"Secret", "PersistentVolumeClaim"} & set(objects)
    pod, service = objects["Deployment"]["spec"]["template"], objects["Service"]
    selectors = [objects[kind]["spec"]["selector"]["matchLabels"] for kind in ("Deployment", "PodDisruptionBudget")]
    for selector in (*selectors, service["spec"]["selector"], {"team": "platform"}):
        assert selector.items() <= pod["metadata"]["labels"].items()
    ports = {port["name"]: port["targetPort"] for port in service["spec"]["ports"]}
    assert set(ports.values()) == {port["name"] for port in pod["spec"]["containers"][0]["ports"]} == {"http", "grpc"}
    backend = objects["Ingress"]["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
    assert (backend["name"], ports[backend["port"]["name"]]) == (service["metadata"]["name"], "http")
    monitor = objects["ServiceMonitor"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert (monitor["metadata"]["labels"]["release"], pod["spec"]["nodeSelector"]) == ("prometheus", {"pool": "a"})
    changed = render(EVERYTHING | {"settings": {"max_page": 5}})["Deployment"]["spec"]["template"]
    assert changed["metadata"]["annotations"] != pod["metadata"]["annotations"]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"image": {}}, "Set image.repository"),
        ({"encryptionKey": {}}, "Set encryptionKey.existingSecret"),
        ({"replicaCount": 2}, "Several replicas need PostgreSQL"),
        ({"replicas": 2}, "replicas"),
        ({"workers": "many"}, "workers"),
        ({"ingress": {"enabled": True}}, "Set ingress.host"),
        ({"serviceMonitor": {"enabled": True}}, "needs a token"),
        ({"grpc": {"enabled": True, "port": 80}}, "must differ"),
        ({"settings": {"database_url": "postgresql://a:hunter2@db/a"}}, "Use the value database"),
        ({"settings": {"outbound_proxy": "http://a:hunter2@proxy"}}, "Use secretSettings.outbound_proxy"),
        ({"settings": {"providers": {"okta": {"client_secret": "hunter2"}}}}, "secretSettings.sso_client_secret"),
        ({"settings": {"max_page": 5}, "existingConfigSecret": "config"}, "replaces settings"),
    ],
)
def test_a_mistake_is_named(helm, mistake, named):
    done = helm("template", values=LEAST | mistake)
    assert (done.returncode, named in done.stderr, "hunter2" in done.stderr) == (1, True, False), done.stderr


def test_a_config_of_ones_own_decides_the_log_format(helm):
    done = helm("template", values=LEAST | {"existingConfigSecret": "config"})
    assert re.search(r'HANDOFF_LOG_FORMAT\s+value: ""', done.stdout), done.stderr


def test_a_pod_on_a_volume_serves_with_its_settings(render, tmp_path):
    settings = {
        "max_page": 2,
        "max_project_bytes": 20 * 1024**3,
        "retry_delay": 0.5,
        "client_documents": False,
        "allowed_outbound": ["loopback", "10.0.0.0/8"],
        "providers": {"corp": {"issuer": f"http://127.0.0.1:{free_port()}", "client_id": "handoff"}},
    }
    values = {
        "settings": settings,
        "secretSettings": {"sso_client_secret": {"name": "sso", "key": "secret"}},
        "grpc": {"enabled": True, "port": free_port()},
    }
    secrets = {"handoff": {"encryption-key": "ab" * 32}, "sso": {"secret": "hunter2"}}
    with Pod(render(on_loopback(LEAST | values)), secrets, tmp_path / "pod") as pod:
        assert pod.becomes_ready()
        with Client(pod.url, pod.token("owner")) as owner:
            for goal in ("One", "Two", "Three"):
                owner.create(goal=goal)
            assert len(owner.list().items) == 2
        for host, status in {"handoff": 200, "handoff.agents.svc.cluster.local": 200, "other.test": 421}.items():
            assert httpx.get(f"{pod.url}/health", headers={"Host": host}).status_code == status
        assert f"handoff.agents.svc:{pod.ports['grpc']}" in httpx.get(f"{pod.url}/.well-known/agent-card.json").text
        socket.create_connection(("127.0.0.1", pod.ports["grpc"])).close()
    assert pod.process.returncode == 0
    assert ((tmp_path / "pod/data/handoff.db").exists(), (tmp_path / "pod/data/key").exists()) == (True, False)


def test_replicas_on_postgresql_share_work_and_are_unready_but_alive_without_it(render, tmp_path):
    with postgresql_server() as database, ExitStack() as running:
        secrets = {"handoff": {"encryption-key": "ab" * 32, "database-url": database.new_database()}}
        first, second = (
            running.enter_context(Pod(render(on_loopback(DOCUMENTED)), secrets, tmp_path / name)) for name in "ab"
        )
        assert (first.becomes_ready(), second.becomes_ready()) == (True, True)
        token = second.token("owner")
        with Client(first.url, token) as here, Client(second.url, token) as there:
            assert there.get(here.create(goal="Shared").code).goal == "Shared"
        scraped = httpx.get(f"{first.url}/metrics", headers={"Authorization": f"Bearer {first.token('metrics')}"})
        assert 'handoff_handoffs{state="open"} 1.0' in scraped.text
        assert "https://handoff.example.com/a2a" in httpx.get(f"{first.url}/.well-known/agent-card.json").text

        database.stop()
        eventually(lambda: not first.passes("readinessProbe"))
        assert first.passes("livenessProbe")
        refused = httpx.get(f"{first.url}/ready")
        assert (refused.status_code, refused.json()["detail"]) == (503, "Not ready. Ask with a token for the cause.")
        database.start()
        assert first.becomes_ready()

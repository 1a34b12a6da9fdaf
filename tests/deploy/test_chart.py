"""The chart in a real API server. No kubelet runs, so the test itself starts what the pods would."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlparse

import httpx2
import pytest
from kafka import KafkaProducer
from kafka.errors import TopicAuthorizationFailedError

from descgen_workers.bus.kafka_access import access_options
from descgen_workers.settings import ServiceSettings
from tests.conftest import started
from tests.connectors.conftest import connectors_file
from tests.connectors.shops import Receiver
from tests.deploy.servers import PASSWORD, USERS, Kubernetes
from tests.endpoint import completion
from tests.processes.command import DESCGEN, Worker
from tests.servers import ROOT, eventually, free_port
from tests.service.shoes import FITS, PRAISE
from tests.web.site import API, PLATFORM_KEY, SECRET, token

CHART = ROOT / "helm/descgen"
PRODUCTION = ("-f", CHART / "values-production.yaml")
LEAST = ("--set", "image.repository=descgen,database.existingSecret=db,kafka.bootstrapServers=kafka:9092")
ROLES = {"pool", "writer", "approval", "web"}
ALL_ROLES = ROLES | {"publisher", "sources"}


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory):
    with started(partial(Kubernetes, tmp_path_factory.mktemp("kubernetes"))) as cluster:
        yield cluster


@pytest.fixture
def namespace(kubernetes):
    metadata = {
        "name": f"n{secrets.token_hex(4)}",
        "labels": {"pod-security.kubernetes.io/enforce": "restricted"},
    }
    kubernetes.run(
        "kubectl", "create", "-f-", sent={"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
    )
    return metadata["name"]


def deploy(kubernetes, namespace, *options, sent=None):
    """Returns each role's pod, as the API server holds it."""
    kubernetes.run("helm", "upgrade", "--install", "-n", namespace, "descgen", CHART, *options, sent=sent)
    return {
        name: item["spec"]["template"] for name, item in kubernetes.get(namespace, "deployments,jobs").items()
    }


def test_it_installs_with_hpas_and_upgrades_to_keda_and_a_new_migration(kubernetes, namespace, real_data):
    def admission(pod):
        named = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "tried"}, "spec": pod["spec"]}
        return kubernetes.run(
            "kubectl", "-n", namespace, "create", "--dry-run=server", "-f-", sent=named, status=None
        ).stderr

    get = partial(kubernetes.get, namespace)
    first = deploy(kubernetes, namespace, *LEAST)
    first_job = get("jobs")["setup"]["metadata"]["name"]
    assert get("hpa").keys() == get("pdb").keys() == ROLES

    kubernetes.run("kubectl", "create", "-f", real_data / "crds")
    kubernetes.run("kubectl", "wait", "--for=condition=established", "--all", "crd")
    second = deploy(kubernetes, namespace, *PRODUCTION, "--set", "image.tag=next,kafka.partitions=6")
    scaled = {name: item["spec"] for name, item in get("scaledobjects").items()}
    assert (scaled.keys(), get("hpa").keys()) == (ROLES - {"web"}, {"web"})
    assert (scaled["pool"]["maxReplicaCount"], get("triggerauthentications").keys()) == (
        6,
        {"pool", "approval"},
    )
    assert get("servicemonitors,prometheusrules,ingresses,networkpolicies").keys() == {
        "metrics",
        "alerts",
        "web",
        "pods",
    }
    assert get("jobs")["setup"]["metadata"]["name"] != first_job
    assert {pod["spec"]["containers"][0]["image"] for pod in second.values()} == {
        "registry.example/descgen:next"
    }

    assert {admission(pod) for pod in (*first.values(), *second.values())} == {""}
    del second["web"]["spec"]["securityContext"]["seccompProfile"]
    assert "violates PodSecurity" in admission(second["web"])


def test_an_autoscaler_alone_sets_the_replicas(kubernetes):
    rendered = kubernetes.run(
        "helm", "template", CHART, *LEAST, "--set", "roles.pool.autoscaling.enabled=false"
    )
    assert (
        rendered.stdout.count("\n  replicas: 1") == rendered.stdout.count("\n  replicas:") - 1 == 1
    )  # beside `shell`


@pytest.mark.parametrize(
    "mistake",
    [
        "database.existingSecret=",
        "roles.pool.replica=2",
        "settings.DESCGEN_LLM_API_KEY=k",
        "llm.writer=openai",
    ],
)
def test_the_schema_refuses_a_mistake(kubernetes, mistake):
    assert "schema" in kubernetes.run("helm", "template", CHART, *LEAST, "--set", mistake, status=1).stderr


def as_a_kubelet_would(pod, stored, folder):
    """The command and the variables, with volumes as folders and nothing listening beyond loopback."""
    [container], volumes = pod["spec"]["containers"], {v["name"]: v for v in pod["spec"]["volumes"]}
    variables = {}
    for variable in container["env"]:
        if source := variable.get("valueFrom", {}).get("secretKeyRef"):
            held = stored[source["name"]]
            variables[variable["name"]] = (
                held.get(source["key"], "") if source.get("optional") else held[source["key"]]
            )
        else:
            variables[variable["name"]] = variable.get("value", "1")  # or the CPUs that it asks for
    for mount in container["volumeMounts"]:
        if secret := volumes[mount["name"]].get("secret"):
            (path := folder / mount["mountPath"].lstrip("/")).mkdir(parents=True, exist_ok=True)
            for name, text in stored[secret["secretName"]].items():
                (path / name).write_text(text)
            variables = {
                name: value.replace(mount["mountPath"], str(path)) for name, value in variables.items()
            }
    if "HF_HOME" in variables:  # this machine's own cache stands in for the volume
        assert variables.pop("HF_HOME") in {mount["mountPath"] for mount in container["volumeMounts"]}
    assert (container["command"], variables["DESCGEN_HTTP_HOST"]) == (["descgen"], "0.0.0.0")
    variables["DESCGEN_HTTP_HOST"] = "127.0.0.1"
    return [DESCGEN, *container["args"]], {"cwd": folder, "env": os.environ | variables}


def probe(pod, kind):
    [container] = pod["spec"]["containers"]
    ports, target = {p["name"]: p["containerPort"] for p in container["ports"]}, container[kind]["httpGet"]
    return httpx2.get(f"http://127.0.0.1:{ports[target['port']]}{target['path']}").status_code


def test_the_roles_work_as_rendered_with_the_least_kafka_rights(
    kubernetes, namespace, secured, postgres, endpoint, tmp_path, request
):
    acls = [*secured.java, "org.apache.kafka.tools.AclCommand", "--bootstrap-server", secured.address]
    script = [ROOT / "deploy/kafka-acls.sh", *acls]
    subprocess.run(
        script, check=True, capture_output=True, env=os.environ | {"PLATFORM_TOPICS": "descgen.decisions"}
    )
    shop = Receiver()
    request.addfinalizer(shop.close)
    shop.descriptions["p1"] = ""
    # The only topic at hand stands in for one of the platform's.
    lists = {
        "shops": [{"publish_to": "webhook", "webhook": shop.section}],
        "topics": [{"name": "descgen.decisions", "only": "no"}],
    }
    stored = {user.replace("-", "-kafka-"): {"username": user, "password": PASSWORD} for user in USERS} | {
        "kafka-ca": {"ca.crt": (secured.certificates / "ca.crt").read_text()},
        "descgen-database": {"url": postgres.new_database()},
        "descgen-connectors": {"connectors.toml": connectors_file(tmp_path, **lists).read_text()},
        "descgen-llm": {"api-key": "the-key"},
        "descgen-dashboard": {"jwt-secret": SECRET, "platform-key": PLATFORM_KEY},
    }
    values = {
        "kafka": {"bootstrapServers": secured.nodes[1]["SASL"], "partitions": 2, "replicationFactor": 1},
        "llm": {"baseUrl": endpoint.url},
        "settings": {
            "DESCGEN_THRESHOLD": 3,
            "DESCGEN_QUIET_SECONDS": 0,
            "DESCGEN_LEAST_FACTS": 1,
            "DESCGEN_LONE_REMARKS": 1,
        },
        "roles": {role: {"metricsPort": free_port()} for role in ALL_ROLES},
        "keda": {"enabled": False},
        **{switch: {"enabled": False} for switch in ("serviceMonitor", "prometheusRule")},
    }
    values["roles"]["web"]["port"], endpoint.replies = free_port(), [completion(FITS)]
    pods = deploy(kubernetes, namespace, *PRODUCTION, "-f-", sent=values)
    launches = {
        name: as_a_kubelet_would(pod, stored, tmp_path) for name, pod in pods.items() if name != "shell"
    }

    with ExitStack() as running:
        workers = {role: Worker(launches[role][0], tmp_path, launches[role][1]) for role in ALL_ROLES}
        for worker in workers.values():
            running.callback(worker.process.wait)
            running.callback(worker.process.kill)
            worker.address()
        assert {(probe(pods[r], "livenessProbe"), probe(pods[r], "readinessProbe")) for r in ALL_ROLES} == {
            (200, 503)
        }
        subprocess.run(launches["setup"][0], check=True, **launches["setup"][1])
        eventually(lambda: {probe(pods[role], "readinessProbe") for role in ALL_ROLES} == {200}, 300)

        def call(method, path, bearer, **body):
            headers = {"Authorization": f"Bearer {bearer}"}
            return httpx2.request(
                method, workers["web"].address() + API + path, headers=headers, **body
            ).raise_for_status()

        reviews = [
            {"review_id": n, "product_id": "p1", "product_title": "Shoe", "text": t}
            for n, t in enumerate(PRAISE)
        ]
        call("POST", "/platform/reviews", PLATFORM_KEY, json=reviews[:2])
        (tmp_path / "rest.jsonl").write_text("\n".join(map(json.dumps, reviews[2:])))
        subprocess.run([DESCGEN, "import", "rest.jsonl"], check=True, **launches["setup"][1])
        [pending] = eventually(lambda: call("GET", "/suggestions", token("default")).json()["items"])
        assert endpoint.headers[0]["authorization"] == "Bearer the-key"

        def decide_as(user):
            access = ServiceSettings(
                kafka_ca_file=secured.certificates / "ca.crt", kafka_username=user, kafka_password=PASSWORD
            )
            decision = {"type": "suggestion.approved", "seller_id": "default", "actor": user} | {
                "suggestion_id": pending["suggestion_id"]
            }
            with KafkaProducer(
                bootstrap_servers=secured.nodes[1]["SASL"], **access_options(access)
            ) as producer:
                producer.send("descgen.decisions", json.dumps(decision).encode()).get(30)

        with pytest.raises(TopicAuthorizationFailedError):
            decide_as("descgen-web")
        decide_as("descgen-operator")
        assert FITS.encode() in eventually(lambda: secured.read("descgen.description-updates", 2))[0].value
        assert eventually(lambda: shop.writes) == [f"<p>{FITS}</p>"]
        eventually(lambda: workers["sources"].metric("descgen_source_records_total"))

        scaling = kubernetes.run("helm", "template", CHART, *LEAST, "--set", "keda.enabled=true").stdout
        [url] = [line.split()[-1] for line in scaling.splitlines() if "url: http" in line]
        assert json.loads(workers["web"].get(urlparse(url).path)[1]).keys() == {"jobs_due"}
        assert [worker.terminate() for worker in workers.values()] == [0] * 6
        assert PASSWORD not in "".join(str(worker.log()) for worker in workers.values())

    command, where = launches["approval"]
    where["env"]["DESCGEN_DATABASE_URL"] = "sqlite:///descgen.db"
    assert (
        "replicas cannot share SQLite"
        in subprocess.run(command, capture_output=True, text=True, **where).stderr
    )


def test_one_resource_is_set_alone_and_only_roles_with_the_volume_get_a_classifier(kubernetes, namespace):
    chosen = "roles.writer.resources.limits.memory=16Gi,settings.DESCGEN_CLASSIFIER=/models/own"
    pods = deploy(kubernetes, namespace, *LEAST, "--set", chosen)
    resources = pods["writer"]["spec"]["containers"][0]["resources"]
    assert (resources["limits"], resources["requests"].keys()) == (
        {"memory": "16Gi"},
        {"cpu", "memory", "ephemeral-storage"},
    )
    assert {name for name, pod in pods.items() if "DESCGEN_CLASSIFIER" in str(pod)} == {"pool", "writer"}

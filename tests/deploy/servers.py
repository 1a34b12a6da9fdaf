"""A Kafka that wants TLS, passwords and ACLs, and a Kubernetes API server with no nodes."""

import json
import os
import secrets
import subprocess

import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.servers import Kafka, eventually, free_port, program

PASSWORD = "hunter2-of-the-broker"
USERS = [
    f"descgen-{role}" for role in ("pool", "writer", "approval", "web", "publisher", "sources", "operator")
]


def pkcs8(key):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form)


def secured_kafka(folder):
    """Writes ca.crt, tls.crt and tls.key. The users have no rights; `admin` and the certificate have all."""
    authority = trustme.CA()
    server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client", common_name="admin")
    key = pkcs8(serialization.load_pem_private_key(server.private_key_pem.bytes(), None))
    (folder / "server.pem").write_bytes(key + server.cert_chain_pems[0].bytes())
    for name, pem in (
        ("ca.crt", authority.cert_pem),
        ("tls.crt", client.cert_chain_pems[0]),
        ("tls.key", client.private_key_pem),
    ):
        pem.write_to_path(folder / name)
    modules = "org.apache.kafka.common.security"
    plain = f'{modules}.plain.PlainLoginModule required user_admin="{PASSWORD}";'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.crt",
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*CN=([a-z]+).*$/$1/,DEFAULT",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl.plain.sasl.jaas.config": plain,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:admin",
    }
    for bits in (256, 512):
        properties[f"listener.name.sasl.scram-sha-{bits}.sasl.jaas.config"] = (
            f"{modules}.scram.ScramLoginModule required;"
        )
    accounts = [(256, "admin"), *((512, user) for user in ("admin", *USERS))]
    formatting = [
        f"--add-scram=SCRAM-SHA-{bits}=[name={user},password={PASSWORD}]" for bits, user in accounts
    ]
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "SASL": "SASL_SSL"}
    kafka = Kafka(listeners=listeners, properties=properties, formatting=formatting)
    kafka.certificates = folder
    return kafka


class Kubernetes:
    def __init__(self, folder):
        etcd, api_server = program("etcd"), program("kube-apiserver")
        token, store, peers, port = secrets.token_hex(16), free_port(), free_port(), free_port()
        (folder / "accounts.key").write_bytes(pkcs8(rsa.generate_private_key(65537, 2048)))
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        commands = {
            etcd: f"""--data-dir=etcd --unsafe-no-fsync --listen-peer-urls=http://127.0.0.1:{peers}
                --listen-client-urls=http://127.0.0.1:{store} --advertise-client-urls=http://127.0.0.1:{store}""",
            api_server: f"""--etcd-servers=http://127.0.0.1:{store} --secure-port={port} --cert-dir=certs
                --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
                --token-auth-file=tokens.csv --authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/24
                --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
                --service-account-issuer=https://localhost""",
        }
        with (folder / "log").open("w") as log:
            self._processes = [
                subprocess.Popen([name, *options.split()], cwd=folder, stdout=log, stderr=log)
                for name, options in commands.items()
            ]
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "certs/apiserver.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "config").write_text(json.dumps(config))
        self._environment = os.environ | {"KUBECONFIG": str(folder / "config"), "HOME": str(folder)}
        try:
            eventually(lambda: self.run("kubectl", "get", "--raw=/readyz", status=None).returncode == 0)
        except AssertionError:
            self.close()
            raise

    def run(self, name, *arguments, sent=None, status=0):
        command, text = [program(name), *arguments], sent and json.dumps(sent)
        done = subprocess.run(command, input=text, env=self._environment, capture_output=True, text=True)
        assert status in {None, done.returncode}, done.stderr
        return done

    def get(self, namespace, kinds):
        found = json.loads(self.run("kubectl", "-n", namespace, "get", kinds, "-o", "json").stdout)["items"]
        return {item["metadata"]["labels"]["app.kubernetes.io/component"]: item for item in found}

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

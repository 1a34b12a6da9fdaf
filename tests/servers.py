"""Real Kafka and PostgreSQL, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
from kafka import KafkaConsumer, TopicPartition

ROOT = Path(__file__).parents[1]
KAFKA_JARS = ROOT / ".tools/kafka"
_POSTGRES_FOLDERS = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
_PATH = os.pathsep.join([os.environ["PATH"], *_POSTGRES_FOLDERS, str(ROOT / ".tools/conda/bin")])


class MissingServerError(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(look, seconds=120):
    """The first true result. The time limit only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found


def _program(name):
    if path := shutil.which(name, path=_PATH):
        return path
    raise MissingServerError(f"{name} is not installed; see tools/install_servers.sh")


class Kafka:
    def __init__(self):
        if not KAFKA_JARS.is_dir():
            raise MissingServerError("Kafka is not downloaded; see tools/install_servers.sh")
        self._java = [_program("java"), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{KAFKA_JARS}/*"]
        self._folder = Path(tempfile.mkdtemp(prefix="descgen-kafka-"))
        self.address, controller = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "log.dirs": self._folder / "data",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 2,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 2,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
        }
        self._properties = self._folder / "server.properties"
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
        self.tool("kafka.tools.StorageTool", "format", "-t", "descgen-test-cluster-A", "-c", self._properties)
        self.start()

    def tool(self, *arguments):
        return subprocess.run([*self._java, *arguments], check=True, capture_output=True, text=True).stdout

    def console_consumer(self, topic):
        """What Kafka's own Java consumer prints: headers, key and value of each record."""
        shown = [
            word for part in ("headers", "key") for word in ("--formatter-property", f"print.{part}=true")
        ]
        options = [
            "--bootstrap-server",
            self.address,
            "--topic",
            topic,
            "--from-beginning",
            "--timeout-ms",
            "6000",
        ]
        printed = self.tool("org.apache.kafka.tools.consumer.ConsoleConsumer", *options, *shown)
        return [line.split("\t") for line in printed.splitlines() if "\t" in line]

    def read(self, topic, partitions):
        """Every record so far, aborted ones too, as a consumer with default settings would see them."""
        consumer = KafkaConsumer(
            bootstrap_servers=self.address, auto_offset_reset="earliest", fetch_max_wait_ms=10
        )
        with consumer:
            assigned = [TopicPartition(topic, partition) for partition in range(partitions)]
            consumer.assign(assigned)
            ends, records = consumer.end_offsets(assigned), []
            while any(consumer.position(partition) < end for partition, end in ends.items()):
                records += [record for batch in consumer.poll(20).values() for record in batch]
        return records

    def start(self):
        log = self._folder / "log"
        with log.open("w") as output:
            command = [*self._java, "kafka.Kafka", self._properties]
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        eventually(lambda: "Kafka Server started" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()

    def stop(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


class Postgres:
    def __init__(self):
        self._programs = Path(_program("initdb")).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="descgen-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self._run("initdb", "-U", "descgen", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        server = f"postgresql://descgen@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c fsync=off -c timezone=America/Sao_Paulo"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=self._user, cwd=self._folder)

"""A platform that talks to the service through its topics, with the roles stepped by hand."""

import json
import secrets
from datetime import UTC, datetime, timedelta

from kafka import OffsetSpec, TopicPartition
from kafka.errors import KafkaError
from sqlalchemy import select

from descgen_schemas import Topic
from descgen_workers import reports
from descgen_workers.bus.messages import Message
from descgen_workers.runtime.process import loops_for
from descgen_workers.runtime.relay import Relay
from descgen_workers.service import Service
from descgen_workers.settings import ServiceSettings
from descgen_workers.store.outbox import message_of
from descgen_workers.store.tables import Outbox, Table
from tests.servers import eventually

PARTITIONS = 2
TOPICS = {"product": Topic.PRODUCTS, "review": Topic.REVIEWS}


class Platform:
    def __init__(self, database_url, kafka, **settings):
        self.kafka = kafka
        self.now = datetime.now(UTC).replace(microsecond=0)
        defaults = {
            "database_url": database_url,
            "kafka_bootstrap_servers": kafka and kafka.address,
            "topic_prefix": f"{secrets.token_hex(4)}.",
            "topic_partitions": PARTITIONS,
            "writer": "extractive",
            "llm_attempts": 1,
            "quiet_seconds": 0,
            "length": "short",
            "least_facts": 1,
            "revisions": 0,
            "lone_remarks": True,
            "changed_sentences": 1,
        }
        self.settings = ServiceSettings(**defaults | settings)
        self.service = Service(self.settings, clock=lambda: self.now)
        self.service.set_up()
        self.pool, self.imports, self.rebuilding = loops_for(self.service, "pool")
        self.writer, *self.more_writers, self.edits = loops_for(self.service, "writer")
        [self.approval] = loops_for(self.service, "approval")
        self.others = []
        self.relay = Relay(self.service, self.service.kafka) if kafka else None

    def close(self):
        for loop in filter(None, (self.pool, self.imports, self.approval, self.relay)):
            loop.close()
        for service in (self.service, *self.others):
            service.close()

    def another_worker(self, **settings):
        """A service on the same data, set up otherwise."""
        self.others.append(Service(self.settings.model_copy(update=settings), clock=lambda: self.now))
        return self.others[-1]

    def advance(self, **duration):
        self.now += timedelta(**duration)

    def send_raw(self, topic, value, headers=None, key=b"one lane"):
        self.advance(milliseconds=1)
        self.service.bus.send([Message(topic, key, value, headers or {}, self.now)])

    def message(self, name, event_id=None, key=b"one lane", **data):
        """A CloudEvent in binary mode with no time of its own."""
        self.advance(milliseconds=1)
        topic = TOPICS.get(name.partition(".")[0], Topic.DECISIONS)
        attributes = {
            "specversion": "1.0",
            "source": "shop",
            "type": f"descgen.{name}.v1",
            "id": event_id or secrets.token_hex(8),
        }
        headers = {f"ce_{name}": value.encode() for name, value in attributes.items()}
        return Message(topic, key, json.dumps(data).encode(), headers, self.now)

    def send(self, name, **data):
        self.service.bus.send([self.message(name, **data)])

    def send_reviews(self, texts, first=0, product_id="p1", **more):
        reviews = [{"review_id": f"r{n}", "text": text} for n, text in enumerate(texts, first)]
        self.service.bus.send(
            [self.message("review.created", product_id=product_id, **r, **more) for r in reviews]
        )

    def decide(self, name, seller_id="s1", **data):
        self.send(name, seller_id=seller_id, actor="user-7", **data)
        self.settle()

    def add_reviews(self, texts, first, **more):
        self.send_reviews(texts, first, **more)
        self.settle()

    def approve(self, **more):
        self.decide("suggestion.approved", suggestion_id=self.pending()["suggestion_id"], **more)

    def suggestion_for(self, texts, **product):
        """Lists product p1 with these reviews, and returns its suggestion."""
        self.send("product.upserted", **{"product_id": "p1", "seller_id": "s1", "title": "Kettle"} | product)
        self.send_reviews(texts)
        self.settle()
        return self.pending()

    def consume(self):
        """Step the consumers until they have handled all that was sent."""
        self._catch_up(self.pool, TOPICS.values())
        self._catch_up(self.imports, [Topic.IMPORTS])
        self._catch_up(self.approval, [Topic.DECISIONS])

    def _catch_up(self, consumer, topics):
        while self.lag(consumer.name, topics):
            eventually(lambda: consumer.step() or not self.lag(consumer.name, topics))

    def lag(self, role, topics):
        if not self.kafka:
            return sum(row.topic in topics for row in self.rows("outbox"))
        prefix = self.settings.topic_prefix
        partitions = [TopicPartition(prefix + topic, n) for topic in topics for n in range(PARTITIONS)]
        with self.service.kafka.admin() as admin:
            ends = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
            done = eventually(lambda: _group_offsets(admin, prefix + role))[prefix + role]
        return sum(end.offset - (done[p].offset if p in done else 0) for p, end in ends.items())

    def settle(self):
        self.consume()
        while self.writer.step() or self.edits.step():
            pass

    def messages(self, topic):
        """What a subscriber of the topic has been sent so far."""
        if not self.kafka:
            with self.service.database.read() as session:
                return [
                    message_of(r)
                    for r in session.scalars(select(Outbox).filter_by(topic=topic).order_by(Outbox.id))
                ]
        while self.relay.step():
            pass
        records = self.kafka.read(self.settings.topic_prefix + topic, PARTITIONS)
        return [Message(topic, record.key, record.value, dict(record.headers), None) for record in records]

    def events(self, name):
        topic = Topic.DESCRIPTION_UPDATES if name == "description.updated" else Topic.SELLER_APPROVAL
        wanted = f"descgen.{name}.v1".encode()
        return [json.loads(m.value) for m in self.messages(topic) if m.headers.get("ce_type") == wanted]

    def refusals(self):
        return [event["reason"] for event in self.events("decision.refused")]

    def withdrawals(self):
        return [event["reason"] for event in self.events("suggestion.withdrawn")]

    def metric(self, name, **labels):
        return self.service.metrics.registry.get_sample_value(name, labels) or 0

    def overview(self):
        with self.service.reading() as tx:
            return reports.overview(tx)

    def suggestions(self):
        with self.service.reading() as tx:
            return list(reports.suggestion_reports(tx))

    def pending(self):
        pending = [suggestion for suggestion in self.suggestions() if suggestion["status"] == "pending"]
        assert len(pending) <= 1
        return pending[0] if pending else None

    def status(self, product_id="p1", shop=""):
        with self.service.reading() as tx:
            return reports.product_report(tx, shop, product_id)

    def dead_letters(self):
        with self.service.reading() as tx:
            return list(reports.dead_letter_reports(tx))

    def rows(self, table):
        with self.service.database.read() as session:
            return session.execute(select(Table.metadata.tables[table])).all()

    def pool_texts(self):
        return sorted(row.text for row in self.rows("sentences"))

    def tables_holding(self, text):
        return {
            table for table in Table.metadata.tables for row in self.rows(table) if text in repr(tuple(row))
        }


def _group_offsets(admin, group):
    try:
        return admin.list_group_offsets(group)
    except KafkaError:  # a new broker has no coordinator yet
        return None

"""What only a real broker can show."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource

from descgen_schemas import Topic
from descgen_workers.bus import kafka as kafka_bus
from descgen_workers.errors import BrokerError
from descgen_workers.runtime.relay import Relay
from descgen_workers.store.outbox import enqueue
from tests.servers import eventually
from tests.service.conftest import only_kafka

pytestmark = only_kafka
DAY_MS = 24 * 3600 * 1000


def enqueue_revision(platform, revision):
    message = replace(
        platform.message("description.updated", revision=revision), topic=Topic.DESCRIPTION_UPDATES
    )
    with platform.service.transaction() as tx:
        enqueue(tx.session, [message])


def revisions(platform):
    return [event["revision"] for event in platform.events("description.updated")]


def freeze_before(monkeypatch, sender, method, meanwhile):
    original = getattr(sender, method)

    def frozen(*arguments):
        monkeypatch.setattr(sender, method, original)
        meanwhile()
        return original(*arguments)

    monkeypatch.setattr(sender, method, frozen)


@pytest.mark.parametrize("frozen_at", ["connect", "send"])
def test_a_frozen_relay_cannot_publish_an_old_revision_after_a_newer(platform, monkeypatch, frozen_at):
    def successor_takes_over():
        assert not platform.relay.step()
        platform.advance(seconds=31)
        enqueue_revision(platform, 4)
        assert platform.relay.step()

    enqueue_revision(platform, 3)
    with closing(Relay(platform.service, platform.service.kafka)) as frozen:
        freeze_before(monkeypatch, frozen._sender, frozen_at, successor_takes_over)
        if frozen_at == "send":
            with pytest.raises(BrokerError):
                frozen.step()
        else:
            assert not frozen.step()
    assert revisions(platform) == [3, 4]


def test_a_relay_that_dies_before_marking_is_repeated_with_the_same_id(platform, facts, monkeypatch):
    platform.suggestion_for(facts[:20])
    with closing(Relay(platform.service, platform.service.kafka)) as dying:
        send = dying._sender.send
        monkeypatch.setattr(dying._sender, "send", lambda messages: send(messages) and 1 / 0)
        with pytest.raises(ZeroDivisionError):
            dying.step()
    first, second = platform.messages(Topic.SELLER_APPROVAL)
    assert first == second


def test_a_waiting_consumer_keeps_its_place_in_the_group(make_platform, facts, monkeypatch):
    monkeypatch.setattr(kafka_bus, "MAX_POLL_INTERVAL_MS", 2000)
    platform = make_platform()
    group = f"{platform.settings.topic_prefix}pool"

    def members():
        with platform.service.kafka.admin() as admin:
            return [member["member_id"] for member in admin.describe_groups([group])[group]["members"]]

    platform.send_reviews(facts[:1])
    platform.consume()
    [before] = members()
    platform.send_reviews(facts[1:3], first=1)
    platform.pool.wait(6)
    assert members() == [before]
    assert len(platform.pool_texts()) == 1
    platform.consume()
    assert len(platform.pool_texts()) == 3


def test_a_consumer_joins_its_group_only_once_it_knows_the_partitions(platform, facts, caplog):
    platform.send_reviews(facts[:1])
    for group in range(15):
        with closing(platform.service.bus.subscribe(f"group{group}", [Topic.REVIEWS])) as subscription:
            eventually(subscription.poll)
    assert "No partition metadata" not in caplog.text

    without_topics = kafka_bus.KafkaBus(platform.settings.model_copy(update={"topic_prefix": "absent."}))
    with pytest.raises(BrokerError, match="descgen setup"):
        without_topics.subscribe("pool", [Topic.REVIEWS]).poll()


def test_compressed_records_are_read_and_aborted_ones_are_not(platform, facts):
    topic = f"{platform.settings.topic_prefix}reviews"

    def send(producer, number):
        review = {"review_id": number, "product_id": "p1", "text": facts[number] + " " * 200}
        producer.send(topic, json.dumps(review).encode(), partition=0).get()

    with KafkaProducer(bootstrap_servers=platform.kafka.address, transactional_id=topic) as producer:
        producer.init_transactions()
        producer.begin_transaction()
        send(producer, 9)
        producer.abort_transaction()
    for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        with KafkaProducer(bootstrap_servers=platform.kafka.address, compression_type=codec) as producer:
            send(producer, number)
    eventually(lambda: platform.pool.step() and len(platform.pool_texts()) >= 4)
    assert platform.pool_texts() == sorted(facts[:4])


def test_setup_bounds_retention_mends_its_own_topics_and_only_warns_about_the_platforms(platform):
    def config(topic):
        resource = ConfigResource("topic", platform.settings.topic_prefix + topic)
        [entries] = admin.describe_configs([resource], config_filter="all")["topic"].values()
        return {name: entry["value"] for name, entry in entries.items()}

    with platform.service.kafka.admin() as admin:
        assert config(Topic.DESCRIPTION_UPDATES)["cleanup.policy"] == "compact"
        for topic in (Topic.REVIEWS, Topic.SELLER_APPROVAL, Topic.DEAD_LETTERS):
            assert 0 < int(config(topic)["retention.ms"]) + int(config(topic)["segment.ms"]) <= 28 * DAY_MS
        assert all(line.endswith("exists") for line in platform.service.set_up()[1:])

        for topic in (Topic.REVIEWS, Topic.SELLER_APPROVAL):
            name = platform.settings.topic_prefix + topic
            admin.alter_configs([ConfigResource("topic", name, configs={"retention.ms": "-1"})])
            eventually(lambda topic=topic: config(topic)["retention.ms"] == "-1")
        [warning] = [line for line in platform.service.set_up() if "WARNING" in line]
        assert "reviews" in warning
        eventually(lambda: config(Topic.SELLER_APPROVAL)["retention.ms"] == str(26 * DAY_MS))
        assert config(Topic.REVIEWS)["retention.ms"] == "-1"

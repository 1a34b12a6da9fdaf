"""Worker processes on real Kafka and PostgreSQL."""

import gzip
import json

from kafka import KafkaProducer

from descgen_schemas import DescriptionUpdated
from tests.servers import eventually

PRODUCTS = {"1_bj", "3_hd", "5_hd", "7_talenti"}


def produce(cluster, topic, events):
    """As the plainest platform would: bare JSON with no key."""
    with KafkaProducer(bootstrap_servers=cluster.settings["kafka_bootstrap_servers"]) as producer:
        name = cluster.settings["topic_prefix"] + topic
        sent = [
            producer.send(name, json.dumps(event).encode(), partition=n % 4) for n, event in enumerate(events)
        ]
        for future in sent:
            future.get()


def published(cluster, kafka, topic):
    return [json.loads(record.value) for record in kafka.read(cluster.settings["topic_prefix"] + topic, 4)]


def test_real_reviews_become_an_update_that_the_java_consumer_reads(cluster, kafka, real_data):
    folder = real_data / "reviews/ice-cream"
    with gzip.open(folder / "reviews.jsonl.gz") as lines, (folder / "products.jsonl").open("rb") as listed:
        reviews, products = (
            [r for r in map(json.loads, rows) if r["product_id"] in PRODUCTS] for rows in (lines, listed)
        )
    cluster.run("setup")
    pools = [cluster.start("worker", "pool", log_level="debug") for _ in range(2)]
    eventually(lambda: all(pool.ready() for pool in pools))

    def send_everything():
        handled = sum(pool.metric("descgen_events_handled_total") for pool in pools)
        produce(cluster, "reviews", reviews)
        produce(cluster, "products", products)
        handled += len(reviews) + len(products)
        eventually(lambda: sum(pool.metric("descgen_events_handled_total") for pool in pools) >= handled, 400)

    send_everything()
    others = [cluster.start("worker", role, length="short") for role in ("writer", "approval")]
    counts = eventually(lambda: (c := cluster.counts())["jobs"] + c["events_waiting"] == 0 and c, 400)
    suggestions = published(cluster, kafka, "seller-approval")
    assert counts["reviews"] == len(reviews)
    withheld = others[0].metric('descgen_jobs_total{outcome="withheld"}')
    assert len({s["product_id"] for s in suggestions}) == len(suggestions) >= 1
    assert len(suggestions) + withheld == counts["products_past_threshold"] >= 2

    approval = {"type": "descgen.suggestion.approved.v1", "actor": "user-7", **suggestions[0]}
    produce(cluster, "decisions", [approval])
    eventually(lambda: published(cluster, kafka, "description-updates"))
    before = eventually(lambda: (c := cluster.counts())["events_waiting"] == 0 and c)
    produce(cluster, "decisions", [approval])
    send_everything()
    eventually(lambda: others[1].metric("descgen_events_handled_total") == 2)
    assert cluster.counts() == before

    [(headers, key, value)] = kafka.console_consumer(cluster.settings["topic_prefix"] + "description-updates")
    update = DescriptionUpdated.model_validate_json(value)
    own_text = next(product["description"] for product in products if product["product_id"] == key)
    assert "ce_type:descgen.description.updated.v1" in headers
    assert update.description == f"{own_text}\n\n{suggestions[0]['text']}"

    told = "".join(worker.get("/metrics")[1] + str(worker.log()) for worker in pools + others)
    assert not any(review["text"][:40] in told for review in reviews if len(review["text"]) > 40)
    assert not [line for worker in pools + others for line in worker.log() if line["logger"] == "bm25s"]
    assert [worker.terminate() for worker in pools + others] == [0] * 4


def test_outages_of_the_database_and_the_broker_are_waited_out(cluster, kafka, postgres, facts):
    reviews = [
        {"review_id": n, "product_id": "p1", "product_title": "Kettle", "text": t}
        for n, t in enumerate(facts)
    ]
    server = cluster.start("serve", lease_seconds=5, length="short", lone_remarks=True, least_facts=1)
    eventually(lambda: "descgen setup" in server.get("/readyz")[1])
    cluster.run("setup")
    eventually(server.ready)

    postgres.stop()
    try:
        produce(cluster, "reviews", reviews[:20])
        eventually(lambda: server.metric('descgen_loop_failures_total{loop="pool"}') >= 2)
        assert (server.ready(), server.get("/healthz")[0]) == (False, 200)
    finally:
        postgres.start()
    [suggestion] = eventually(lambda: published(cluster, kafka, "seller-approval"))

    kafka.stop()
    try:
        cluster.run("approve", suggestion["suggestion_id"])
        eventually(lambda: "Kafka at" in server.get("/readyz")[1])
        assert server.get("/healthz")[0] == 200
    finally:
        kafka.start()
    produce(cluster, "reviews", reviews[20:25])
    eventually(lambda: (c := cluster.counts())["candidates"] == 25 and c["events_waiting"] == 0)
    assert {update["revision"] for update in published(cluster, kafka, "description-updates")} == {1}
    assert cluster.counts()["dead_letters"] == 0
    eventually(server.ready)
    assert server.terminate() == 0
    assert not any(fact in str(server.log()) for fact in facts)

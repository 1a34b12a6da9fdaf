"""Every metric, declared once. No label takes a value from an event."""

from functools import partial
from itertools import product

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from descgen_schemas import DescriptionUpdated, SuggestionDecided
from descgen_schemas.topics import INCOMING
from descgen_workers.bus.messages import Outgoing

DEAD_LETTER_CAUSES = ("malformed", "invalid", "unknown_type", "oversized", "handler_error")


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.events_handled = Counter(
            "descgen_events_handled", "Events handled, repeats included.", ["type"], registry=registry
        )
        self.events_emitted = Counter(
            "descgen_events_emitted", "Events put in the outbox.", ["type"], registry=registry
        )
        self.dead_letters = Counter(
            "descgen_dead_letters", "Records set aside.", ["topic", "cause"], registry=registry
        )
        for labels in product(
            INCOMING, DEAD_LETTER_CAUSES
        ):  # or Prometheus would not see the first as a rise
            self.dead_letters.labels(*labels)
        self.reviews = Counter(
            "descgen_reviews", "Review texts read, by detected language.", ["language"], registry=registry
        )
        self.reviews_rebuilt = Counter(
            "descgen_reviews_rebuilt", "Reviews read again for a rebuilt pool.", registry=registry
        )
        self.sentences = Counter(
            "descgen_sentences",
            "Sentences judged: usable, or the reason against.",
            ["verdict"],
            registry=registry,
        )
        self.batch_seconds = Histogram(
            "descgen_batch_seconds", "Time to handle one batch.", ["role"], registry=registry
        )
        self.jobs = Counter("descgen_jobs", "Jobs that a writer took.", ["outcome"], registry=registry)
        self.draft_seconds = Histogram(
            "descgen_draft_seconds",
            "Time to write and check one draft, retries included.",
            buckets=(0.1, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320),
            registry=registry,
        )
        self.recheck_seconds = Histogram(
            "descgen_recheck_seconds",
            "Time to re-check one product's claims.",
            buckets=(0.1, 0.5, 1, 2.5, 5, 10, 20, 40, 80),
            registry=registry,
        )
        self.points_seconds = Histogram(
            "descgen_points_seconds",
            "Time to read one product's new reviews and count its points.",
            buckets=(0.1, 0.5, 1, 2.5, 5, 10, 20, 40, 80),
            registry=registry,
        )
        self.decisions = Counter(
            "descgen_decisions", "Sellers' decisions that took effect.", ["decision"], registry=registry
        )
        self.edit_size = Histogram(
            "descgen_edit_size",
            "The share of an approved text's words that the seller changed.",
            buckets=(0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1),
            registry=registry,
        )
        self.decision_seconds = Histogram(
            "descgen_decision_seconds",
            "Time from a suggestion to its approval or rejection.",
            buckets=(60, 600, 3600, 4 * 3600, *(days * 24 * 3600 for days in (1, 3, 7, 30))),
            registry=registry,
        )
        self.deliveries = Counter(
            "descgen_deliveries", "Tries to write a description to a shop.", ["outcome"], registry=registry
        )
        self.deliveries.labels("failed")
        self.deliveries_wait_seconds = Gauge(
            "descgen_deliveries_wait_seconds",
            "How long the oldest has waited for its shop.",
            registry=registry,
        )
        self.source_records = Counter(
            "descgen_source_records",
            "Webhooks, polled changes and records of the platform's topics.",
            ["source", "outcome"],
            registry=registry,
        )
        self.http_seconds = Histogram(
            "descgen_http_seconds", "Time to answer a request.", ["route", "status"], registry=registry
        )
        self.llm_tokens = Counter(
            "descgen_llm_tokens",
            "Tokens, as the model or endpoint reports them.",
            ["kind"],
            registry=registry,
        )
        self.llm_spend = Counter("descgen_llm_spend", "Those tokens at the set prices.", registry=registry)
        self.ready = Gauge("descgen_ready", "1 while /readyz passes.", registry=registry)
        self.role_running = Gauge(
            "descgen_role_running", "1 once it has started.", ["role"], registry=registry
        )
        self.event_age_seconds = Gauge(
            "descgen_event_age_seconds",
            "How long ago the batch in hand was sent; 0 when there is none.",
            ["role"],
            registry=registry,
        )
        whole_service = partial(Gauge, registry=registry)
        self.llm_budget_used = whole_service("descgen_llm_budget_used", "The share of today's budget.")
        self.jobs_wait_seconds = whole_service("descgen_jobs_wait_seconds", "How long the oldest job is due.")
        self.jobs_failing = whole_service(
            "descgen_jobs_failing", "Jobs that have failed three times or more."
        )
        self.dead_letters_stored = whole_service(
            "descgen_dead_letters_stored", "Not replayed or expired yet."
        )
        self.pools_stale = whole_service("descgen_pools_stale", "Pools waiting to be rebuilt.")
        self.jobs_due = whole_service("descgen_jobs_due", "Jobs waiting for a writer.")
        self.outbox_waiting = whole_service("descgen_outbox_waiting", "Events waiting in the outbox.")
        self.outbox_wait_seconds = whole_service(
            "descgen_outbox_wait_seconds", "The oldest unsent one's age."
        )
        self.loop_failures = Counter(
            "descgen_loop_failures", "Failed steps that were waited out.", ["loop"], registry=registry
        )

    def count(self, event: Outgoing) -> None:
        """An event that is committed to the outbox."""
        self.events_emitted.labels(getattr(event, "name", "tombstone")).inc()
        if isinstance(event, DescriptionUpdated) and event.cause == "reverted":
            self.decisions.labels("reverted").inc()
        if isinstance(event, SuggestionDecided) and event.suggested_at:
            self.decisions.labels(event.decision).inc()
            self.decision_seconds.observe((event.decided_at - event.suggested_at).total_seconds())
            if event.decision == "approved":
                self.edit_size.observe(event.edit_size)

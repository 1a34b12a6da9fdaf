"""`demo`: the whole loop on the example catalogue, in the embedded mode."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.resources import files
from typing import Annotated, TypeVar

import typer
from sqlalchemy import select

import descgen
from descgen.errors import WriterError
from descgen.stages import TOO_FEW_FACTS
from descgen_schemas import SuggestionApproved, Topic
from descgen_workers import reports
from descgen_workers.backfill import backfill
from descgen_workers.bus.codec import encode
from descgen_workers.cli.files import WriterOption, models_for
from descgen_workers.cli.layout import claim_text, suggestion_text
from descgen_workers.cli.run import leave
from descgen_workers.cli.terminal import BadRows, Row, fetch_models, note, progress_bars, show
from descgen_workers.errors import summary
from descgen_workers.runtime.logs import configure_logs
from descgen_workers.runtime.process import ROLES, Process
from descgen_workers.seller.scope import Seller
from descgen_workers.service import Service, Transaction
from descgen_workers.settings import ServiceSettings
from descgen_workers.store.tables import NO_SHOP, Job, Outbox, Product
from descgen_workers.web.passes import sign_in_link

MAX_FAILED_DRAFTS = 3
_LANGUAGES = ("en",)

_Found = TypeVar("_Found")


def demo(
    writer: WriterOption = None,
    dashboard: Annotated[
        bool | None, typer.Option(help="Go on in the seller's dashboard. Default: ask, at a terminal.")
    ] = None,
) -> None:
    """Run the whole loop on a small invented catalogue. Needs no key and no server."""
    configure_logs("error")
    with tempfile.TemporaryDirectory(prefix="descgen-demo-") as folder:
        # Whatever the environment says, the demo touches no real database or broker.
        settings = ServiceSettings.from_environment(
            writer=writer,
            database_url=f"sqlite:///{folder}/demo.db",
            kafka_bootstrap_servers="",
            threshold=ServiceSettings.model_fields["threshold"].default,
            quiet_seconds=0,
            shutdown_seconds=0,
        )
        settings = settings.model_copy(
            update={"http_host": "127.0.0.1", "public_url": None, "allowed_origins": ()}
        )
        fetch_models(*models_for(settings, languages=_LANGUAGES))
        with closing(Service(settings, languages=_LANGUAGES)) as service:
            process = Process(service, ROLES)
            try:
                decided = _tell_the_story(service, process)
                if _wants_dashboard(dashboard):
                    _serve_dashboard(service, decided)
                note("\nNext, your own reviews: descgen describe REVIEWS --products FILE")
                status = 0
            except (KeyboardInterrupt, typer.Abort):
                status = 130
            except descgen.DescgenError as error:
                note(f"descgen: {summary(error)}")
                status = 1
            finally:
                process.stop()
    leave(status)


def _tell_the_story(service: Service, process: Process) -> Row:
    """Returns the suggestion that was approved."""

    def wait_for(stage: str, look: Callable[[Transaction], _Found | None]) -> _Found:
        with progress_bars() as progress:
            progress(stage, 0, None)
            while not process.failure:
                with service.reading() as tx:
                    if found := look(tx):
                        return found
                time.sleep(0.2)
            raise process.failure

    examples = files("descgen_examples")
    products = list(descgen.read_products(str(examples / "products.jsonl")))
    reviews = list(descgen.read_reviews(str(examples / "reviews.jsonl")))
    service.set_up()
    backfill(service, [*products, *reviews], BadRows())
    process.start()
    wait_for("Loading the models", lambda _: not service.health.problems())
    wait_for("Reading the reviews", lambda tx: not reports.overview(tx)["imports_running"])

    needed = service.settings.threshold
    show(f"\n1. {len(reviews)} invented reviews arrive. A product needs {needed} useful sentences.\n")
    with service.reading() as tx:
        for product in tx.session.scalars(select(Product).order_by(Product.candidates.desc())):
            show(f"    {product.candidates:3}  {product.title}")

    suggestion = wait_for(f"Writing one draft with the {service.settings.writer} writer", _suggestion)
    show(f"\n2. The seller gets a suggestion.\n\n{suggestion_text(suggestion)}")
    show("    Each claim has its evidence. The first two:\n")
    for claim in [claim for claim in suggestion["claims"] if claim["evidence"]][:2]:
        show(claim_text(claim) + "\n")

    decision = SuggestionApproved(
        suggestion_id=suggestion["suggestion_id"], seller_id=suggestion["seller_id"], actor="demo"
    )
    show(f"3. The seller approves it: {decision.type()}\n")
    show(decision.model_dump_json(exclude_none=True, indent=2))
    service.bus.send([encode(decision, service.clock())])
    updates = select(Outbox).where(Outbox.topic == Topic.DESCRIPTION_UPDATES)
    update = wait_for("Applying the decision", lambda tx: tx.session.scalar(updates))
    event = json.dumps(json.loads(update.value or b""), indent=2, ensure_ascii=False)
    show(f"\n4. The platform gets the update: {update.headers['ce_type']}\n\n{event}")
    return suggestion


def _wants_dashboard(said: bool | None) -> bool:
    if said is None and sys.stdin.isatty() and sys.stderr.isatty():
        return typer.confirm("\nSee it as the seller does, in the dashboard?", default=True, err=True)
    if said is None:
        note("\nTo see it as the seller does: descgen demo --dashboard")
    return bool(said)


def _serve_dashboard(service: Service, decided: Row) -> None:
    from descgen_workers.runtime.endpoints import serving
    from descgen_workers.seller.decisions import ask
    from descgen_workers.web.app import create_app

    seller = Seller(NO_SHOP, decided["seller_id"], "demo")
    ask(service, seller, decided["product_id"], "short", None)
    with serving(create_app(service), service.settings.http_host, 0) as port, suppress(KeyboardInterrupt):
        show("\n5. The seller's dashboard, where a second suggestion is on its way. Ctrl+C ends the demo.\n")
        show(f"    {sign_in_link(service, seller, port, minutes=24 * 60)}")
        while not service.stopping.is_set():
            time.sleep(0.2)


def _suggestion(tx: Transaction) -> Row | None:
    job = tx.session.scalar(select(Job).where(Job.error.is_not(None)))
    # An error that counts no failure is an outage, which the service waits out and a demo should not.
    if job and not 0 < job.failures < MAX_FAILED_DRAFTS:
        raise WriterError(f"the {tx.settings.writer} writer failed: {job.error}")
    if tx.session.scalar(select(Product.unwritten).where(Product.unwritten.is_not(None))):
        raise WriterError(TOO_FEW_FACTS)
    return next(iter(list(reports.suggestion_reports(tx))), None)

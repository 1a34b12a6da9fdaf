"""Signed webhooks. The address says whose secret to try, and only the signature makes it that shop's."""

from typing import Annotated, Literal

import structlog
from fastapi import APIRouter, Depends, Query, Request

from descgen.files.rows import LeftOut
from descgen_schemas import Event
from descgen_workers.bus.codec import json_object
from descgen_workers.connectors import judgeme, shopify, woocommerce
from descgen_workers.errors import BadEventError
from descgen_workers.intake import accept
from descgen_workers.web.api import TheService, problems
from descgen_workers.web.api.platform import Accepted
from descgen_workers.web.tokens import SignInError

_PLATFORMS = {"judgeme": judgeme, "shopify": shopify, "woocommerce": woocommerce}

router = APIRouter(prefix="/webhooks", tags=["webhooks"], responses=problems(401, 404, 413, 422, 503))
log = structlog.get_logger()


async def _body(request: Request) -> bytes:
    return await request.body()


@router.post("/{platform}")
def receive_webhook(
    service: TheService,
    request: Request,
    platform: Literal["judgeme", "shopify", "woocommerce"],
    body: Annotated[bytes, Depends(_body)],
    shop: Annotated[str, Query()] = "",
) -> Accepted:
    """What is signed but of no use still gets status 200, since platforms switch a failing webhook off."""
    if platform == "woocommerce" and woocommerce.PING.fullmatch(body):
        return Accepted(accepted=0)
    sender, count = service.settings.connectors.by_id.get(shop), service.metrics.source_records.labels
    secret = sender and sender.webhook_secret(platform)
    if not (
        sender and secret and _PLATFORMS[platform].is_signed(body, request.headers, secret.get_secret_value())
    ):
        count(platform, "unsigned").inc()
        raise SignInError("The signature is missing, or is not by that shop's webhook_secret.")
    events: list[Event] = []
    try:
        events = _PLATFORMS[platform].events_of(json_object(body), request.headers, sender)
        accept(service, events)
    except LeftOut:
        pass
    except BadEventError as error:
        count(platform, "invalid").inc()
        log.warning("webhook_left_out", platform=platform, shop=shop or None, error=error.detail)
        return Accepted(accepted=0)
    count(platform, "accepted" if events else "left_out").inc()
    return Accepted(accepted=len(events))

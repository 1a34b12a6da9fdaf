"""Sends a django-oscar shop's products and reviews to descgen. Import it in an app's `ready()`.

It reads DESCGEN_URL and DESCGEN_API_KEY from the environment. In production, call `send` from a task queue
that retries: here a failure is only logged.
"""

import os
from typing import Any

import httpx2
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from oscar.core.loading import get_model

Product, Review = get_model("catalogue", "Product"), get_model("reviews", "ProductReview")
descgen = httpx2.Client(
    base_url=f"{os.environ['DESCGEN_URL']}/api/v1/platform",
    headers={"Authorization": f"Bearer {os.environ['DESCGEN_API_KEY']}"},
)


def send(method: str, path: str, event: dict[str, Any] | None = None) -> None:
    def request() -> None:
        descgen.request(method, path, json=event and [event]).raise_for_status()

    transaction.on_commit(request, robust=True)


@receiver(post_save, sender=Product)
def product_saved(instance: Any, **_: Any) -> None:
    fields = {"title": instance.get_title(), "description": instance.description}
    send(
        "POST",
        "/products",
        {"product_id": instance.pk, "updated_at": instance.date_updated.isoformat()} | fields,
    )


@receiver(post_delete, sender=Product)
def product_deleted(instance: Any, **_: Any) -> None:
    send("DELETE", f"/products/{instance.pk}")


@receiver(post_save, sender=Review)
def review_saved(instance: Any, **_: Any) -> None:
    fields = {"text": instance.body, "rating": instance.score, "hidden": not instance.is_approved}
    send("PATCH", "/reviews", {"review_id": instance.pk, "product_id": instance.product_id} | fields)


@receiver(post_delete, sender=Review)
def review_deleted(instance: Any, **_: Any) -> None:
    send("DELETE", f"/reviews/{instance.pk}")

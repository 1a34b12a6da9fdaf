"""Writes descgen's approved descriptions to a django-oscar shop, through django-oscar-api.

Usage: python receiver.py PORT, with WEBHOOK_SECRET, OSCAR_API, OSCAR_USER and OSCAR_PASSWORD set.
"""

import hashlib
import os
import sys

import httpx2
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

webhook = Webhook(os.environ["WEBHOOK_SECRET"])
shop = httpx2.AsyncClient(
    base_url=os.environ["OSCAR_API"], auth=(os.environ["OSCAR_USER"], os.environ["OSCAR_PASSWORD"])
)
app = FastAPI()
app.add_middleware(RequestBodyLimitMiddleware, max_body_size=4 * 1024 * 1024)


@app.post("/")
async def receive(request: Request) -> Response:
    try:
        update = webhook.verify(await request.body(), dict(request.headers))["data"]
    except (WebhookVerificationError, ValueError):
        return Response(status_code=401)
    if not update["product_id"].isdecimal():
        return Response(status_code=410)
    address = f"/admin/products/{update['product_id']}/"
    if (found := await shop.get(address)).status_code == 404:
        return Response(status_code=410)

    shown = found.raise_for_status().json()["description"]
    if hashlib.sha256(shown.encode()).hexdigest() != update["base_sha256"]:
        return JSONResponse({"description": shown}, 409)  # descgen tells a repeat from a seller's change
    stored = await shop.patch(address, json={"description": update["description"]})
    return JSONResponse({"description": stored.raise_for_status().json()["description"]})


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]))

"""The JSON API. It takes bearer tokens only, never the dashboard's cookie."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from descgen_workers.connectors.config import Shop
from descgen_workers.seller.scope import Seller
from descgen_workers.service import Service
from descgen_workers.web.problems import Problem
from descgen_workers.web.tokens import Tokens

_SELLER = HTTPBearer(scheme_name="seller", description="A JWT that names the seller.", bearerFormat="JWT")
_PLATFORM = HTTPBearer(scheme_name="platform", description="`DESCGEN_PLATFORM_KEY`, or a shop's `api_key`.")
_PROBLEMS = {
    400: "The body cannot be read",
    401: "The token is missing or not valid",
    403: "The key is another shop's",
    404: "The seller has no such thing",
    409: "The decision was refused, and changed nothing",
    413: "Past a size limit",
    422: "A field is not valid",
    503: "Unavailable for now",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _PROBLEMS[status]} for status in statuses}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _seller(request: Request, bearer: Annotated[HTTPAuthorizationCredentials, Depends(_SELLER)]) -> Seller:
    tokens: Tokens = request.app.state.tokens
    return tokens.identify(bearer.credentials).seller


async def _shop(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials, Depends(_PLATFORM)]
) -> Shop | None:
    tokens: Tokens = request.app.state.tokens
    return tokens.shop_of(bearer.credentials)


TheService = Annotated[Service, Depends(_service)]
TheSeller = Annotated[Seller, Depends(_seller)]
TheShop = Annotated[Shop | None, Depends(_shop)]

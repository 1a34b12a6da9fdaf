"""Who a token says is calling."""

import hashlib
import math
import time
from contextlib import suppress
from typing import Any, NamedTuple

import jwt
from pydantic import SecretStr, ValidationError

from descgen.errors import DescgenError
from descgen_schemas.fields import Id, Model, OptionalId
from descgen_workers.connectors.config import Shop
from descgen_workers.seller.scope import Seller
from descgen_workers.service import Service
from descgen_workers.store.tables import NO_SHOP
from descgen_workers.web import passes

_BY_SECRET = ("HS256", "HS384", "HS512")
_BY_KEY = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_CLOCKS_DIFFER_SECONDS = 30
_KEYS_REST_SECONDS = 10


class SignInError(DescgenError):
    """The caller has not shown who they are."""


class KeysUnavailableError(DescgenError, ConnectionError):
    """An outage, and no fault of the token."""


class Identity(NamedTuple):
    seller: Seller
    locale: str | None = None
    theme: str | None = None


class _Claims(Model):
    sub: Id
    shop: OptionalId = None
    actor: OptionalId = None
    locale: str | None = None
    theme: str | None = None
    exp: float


class _KeySet(jwt.PyJWKClient):
    """The library fetches under a lock. After a failure, those in the queue must not each wait again."""

    _failed_at = -math.inf

    def fetch_data(self) -> Any:
        if time.monotonic() - self._failed_at > _KEYS_REST_SECONDS:
            try:
                return super().fetch_data()
            except (jwt.PyJWKClientError, OSError, ValueError):
                self._failed_at = time.monotonic()
        raise KeysUnavailableError("DESCGEN_JWKS_URL does not answer with a key set")


class Tokens:
    def __init__(self, service: Service) -> None:
        self._service, self._settings = service, service.settings
        url = service.settings.jwks_url
        self._keys = _KeySet(str(url), timeout=5) if url else None
        # By digest, so that the time of a look-up tells nothing of a key.
        settings = service.settings
        self._shops: dict[bytes, Shop | None] = {
            **dict.fromkeys(map(_digest, _revealed(settings.platform_key, settings.previous_platform_key))),
            **{_digest(key): shop for shop in settings.connectors.shops for key in _revealed(shop.api_key)},
        }

    def identify(self, token: str) -> Identity:
        """From the platform's JWT, or the token of a sign-in link."""
        if "." not in token:
            if link := passes.find(self._service, "link", token):
                return Identity(passes.holder(link))
            raise SignInError("The token is unknown or has expired.")
        try:
            claims = _Claims.model_validate(self._verified(token))
        except jwt.PyJWTError as error:
            raise SignInError(f"The token is not valid: {str(error)[:100]}.") from None
        except ValidationError as error:
            raise SignInError(f"The token's `{error.errors()[0]['loc'][0]}` is not valid.") from None
        longest = self._settings.jwt_max_seconds
        if claims.exp > time.time() + longest + _CLOCKS_DIFFER_SECONDS:
            raise SignInError(f"The token must expire within {longest} seconds.")
        seller = Seller(claims.shop or NO_SHOP, claims.sub, claims.actor or claims.sub)
        return Identity(seller, claims.locale, claims.theme)

    def shop_of(self, key: str) -> Shop | None:
        """None for the platform's own key, which speaks for every shop."""
        if (digest := _digest(key)) not in self._shops:
            raise SignInError("This needs DESCGEN_PLATFORM_KEY, or a shop's api_key, as the bearer token.")
        return self._shops[digest]

    def _verified(self, token: str) -> dict[str, Any]:
        """Each kind of key serves its own algorithms only, so a public key is never taken for a secret."""
        if not token.isascii():
            raise jwt.DecodeError("it is no JWT")
        algorithm = jwt.get_unverified_header(token).get("alg")
        if algorithm in _BY_KEY and self._keys:
            return self._decode(token, self._keys.get_signing_key_from_jwt(token), _BY_KEY)
        secrets = _revealed(self._settings.jwt_secret, self._settings.previous_jwt_secret)
        if algorithm not in _BY_SECRET or not secrets:
            raise jwt.InvalidAlgorithmError("no secret or key is set for its algorithm")
        *others, last = secrets
        for secret in others:
            with suppress(jwt.InvalidSignatureError):
                return self._decode(token, secret, _BY_SECRET)
        return self._decode(token, last, _BY_SECRET)

    def _decode(self, token: str, key: str | jwt.PyJWK, algorithms: tuple[str, ...]) -> dict[str, Any]:
        return jwt.decode(
            token,
            key,
            algorithms,
            audience=self._settings.jwt_audience,
            issuer=self._settings.jwt_issuer,
            leeway=_CLOCKS_DIFFER_SECONDS,
            # A seller's id may be a number, here as in events.
            options={"require": ["exp", "sub"], "verify_sub": False},
        )


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def _revealed(*secrets: SecretStr | None) -> list[str]:
    return [secret.get_secret_value() for secret in secrets if secret]

"""A webhook's HMAC-SHA256, as the platforms spell it."""

import base64
import hmac


def is_signed(body: bytes, signature: str | None, secret: str, as_hex: bool = False) -> bool:
    digest = hmac.digest(secret.encode(), body, "sha256")
    expected = digest.hex().encode() if as_hex else base64.b64encode(digest)
    return hmac.compare_digest(expected, (signature or "").encode(errors="replace"))

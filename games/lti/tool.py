"""Our side of a registration, in the terms of the library `pylti1p3`."""

from typing import Any

import requests
from jwcrypto.jwk import JWK
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config.dict import ToolConfDict

from games.lti.models import Platform, ToolKey

SECONDS_TO_ANSWER = 10


def key() -> ToolKey:
    """Made when it is first needed."""
    if found := ToolKey.objects.filter(pk=1).first():
        return found
    made = JWK.generate(kty="RSA", size=2048)
    pems = {
        "private_pem": made.export_to_pem(private_key=True, password=None).decode(),
        "public_pem": made.export_to_pem().decode(),
    }
    return ToolKey.objects.get_or_create(pk=1, defaults=pems)[0]


def public_keys() -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(key().public_pem)]}


def configuration(platform: Platform) -> Any:
    """It knows this platform alone, so that no other's signature or ids can pass for its own."""
    known: Any = {
        "default": True,
        "client_id": platform.client_id,
        "auth_login_url": platform.login_url,
        "auth_token_url": platform.token_url,
        "key_set_url": platform.keys_url,
        "deployment_ids": platform.deployment_ids.split(),
    }
    made: Any = ToolConfDict({platform.issuer: [known]})
    own = key()
    made.set_private_key(platform.issuer, own.private_pem, platform.client_id)
    made.set_public_key(platform.issuer, own.public_pem, platform.client_id)
    return made


def registration(platform: Platform) -> Registration:
    found: Registration = configuration(platform).find_registration_by_params(
        platform.issuer, platform.client_id
    )
    return found


class Session(requests.Session):
    """The library sets no timeout, and a silent platform would hold a thread for ever."""

    def __init__(self) -> None:
        super().__init__()
        self.headers["User-Agent"] = "Server Commons"

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        options["timeout"] = SECONDS_TO_ANSWER
        return super().send(request, **options)


class Connector(ServiceConnector):
    """It keeps its own tokens. The library shares them by issuer, which all of Canvas shares."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(registration(platform), Session())
        self._tokens: dict[str, str] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self._tokens.get(scope_key)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token

"""The handshake of a launch. No step of it needs a cookie, so it works inside any frame."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from pydantic import ValidationError
from pylti1p3.contrib.django.launch_data_storage.cache import DjangoCacheDataStorage
from pylti1p3.exception import (
    LtiException,
    LtiInvalidNonceException,
    OIDCException,
    ToolConfException,
)
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin

from games.accounts.models import digest_of
from games.lti import tool
from games.lti.claims import Launch
from games.lti.models import Login, Platform
from server_sim.errors import RefusedError
from server_sim.i18n import phrase as _

SECONDS_KEYS_ARE_KEPT = 300


class _Handshake:
    """Stands in for the library's request, cookies and session, and keeps all in a `Login`.

    The library's own session never forgets a nonce, so it would accept a replayed launch.
    """

    def __init__(self, parameters: Mapping[str, str], login: Login) -> None:
        self.get_param, self._login = parameters.get, login

    def set_cookie(self, state: str, *_value_and_lifetime: object) -> None:
        self._login.state = state

    def get_cookie(self, _name: str) -> str:
        return self._login.state

    def save_nonce(self, nonce: str) -> None:
        self._login.nonce = nonce
        self._login.save()

    def check_nonce(self, nonce: object) -> bool:
        unused = Login.objects.filter(pk=self._login.pk).exclude(nonce="")
        return nonce == self._login.nonce and bool(unused.update(nonce=""))

    def check_state_is_valid(self, *_state_and_token: str) -> bool:
        """No state is remembered as valid, so each is compared with the login's."""
        return False


class _Login(OIDCLogin):  # type: ignore[type-arg]
    def get_redirect(self, url: str) -> Any:
        return url


class _Launch(MessageLaunch):  # type: ignore[type-arg]
    def _get_request_param(self, key: str) -> str:
        return str(self._request.get_param(key) or "")

    def save_launch_data(self) -> "_Launch":
        """`finish` stores the part of it that is needed."""
        return self


def begin(parameters: Mapping[str, str], launch_url: str) -> str:
    """Returns the platform's address that the browser is to be sent to."""
    issuer, client_id = (parameters.get(key, "").replace("\0", "") for key in ("iss", "client_id"))
    registered = Platform.objects.filter(issuer=issuer)
    found = list(registered.filter(client_id=client_id) if client_id else registered)
    if len(found) != 1:
        cause = _(
            "This platform is not registered here. Its issuer is “%(issuer)s”, and its client ID "
            "is “%(client)s”. An administrator of Server Commons can register it.",
            issuer=issuer[:200],
            client=client_id[:200],
        )
        raise RefusedError("unknown_platform", cause)
    own: Any = _Handshake(parameters, Login(platform=found[0]))
    login = _Login(own, tool.configuration(found[0]), session_service=own, cookie_service=own)
    try:
        return str(login.get_redirect_object(launch_url))
    except OIDCException as error:
        raise _not_valid(error) from None


def finish(parameters: Mapping[str, str]) -> tuple[Launch, str]:
    """Checks the platform's signed answer. Returns what it says, and a ticket for it."""
    state = parameters.get("state", "").replace("\0", "")
    if (login := _recent().filter(state=state).first()) is None:
        raise _used_up()
    own: Any = _Handshake(parameters, login)
    message = _Launch(
        own,
        tool.configuration(login.platform),
        session_service=own,
        cookie_service=own,
        requests_session=tool.Session(),
    )
    # The library compares the audience itself. A platform's clock may be a little ahead of ours.
    message.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})
    message.set_public_key_caching(DjangoCacheDataStorage(), SECONDS_KEYS_ARE_KEPT)
    try:
        launch = Launch.model_validate(message.validate().get_launch_data(), by_name=False)
    except LtiInvalidNonceException:
        raise _used_up() from None
    except ValidationError:
        cause = _("The platform did not say who you are, or which course this is.")
        raise RefusedError("anonymous", cause) from None
    # The library reads the token before it has checked it, and lets these through.
    except (LtiException, AttributeError, LookupError, TypeError, ToolConfException) as error:
        raise _not_valid(error) from None
    ticket = secrets.token_urlsafe(24)
    login.ticket, login.launch = digest_of(ticket), launch.model_dump(mode="json")
    login.save(update_fields=["ticket", "launch"])
    return launch, ticket


def launch_with(ticket: str) -> tuple[Login, Launch]:
    if (login := _recent().filter(ticket=digest_of(ticket)).first()) is None:
        raise _used_up()
    return login, Launch.model_validate(login.launch)


def use_up(login: Login) -> None:
    if not Login.objects.filter(pk=login.pk).delete()[0]:
        raise _used_up()


def _recent() -> Any:
    recent = Login.objects.filter(created_at__gt=timezone.now() - Login.LIFETIME)
    return recent.select_related("platform")


def _used_up() -> RefusedError:
    cause = _("This link has been used, or is too old. Open it again from Canvas or Moodle.")
    return RefusedError("used_up", cause)


def _not_valid(error: Exception) -> RefusedError:
    cause = _("The platform’s message was not accepted: %(why)s", why=str(error)[:200])
    return RefusedError("not_valid", cause)

"""As much of a browser as a server can tell: cookies, a page's files, and a socket."""

import asyncio
import html
import re
from collections.abc import Mapping
from typing import Any, Self

import aiohttp
from yarl import URL

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

PATIENCE_SECONDS = 120
CONNECTIONS = 6

_FILE = re.compile(r'="([^"]*(?:/static/|/translations\.js)[^"]*)"')
_FORM_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="(\w+)"')


class Browser:
    def __init__(self, site: str, token: str = "") -> None:
        self.site = site
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=CONNECTIONS, keepalive_timeout=2),
            # "Unsafe" only lets it take cookies from a bare address.
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"Origin": str(URL(site).origin())}
            | ({"Authorization": f"Bearer {token}"} if token else {}),
            timeout=aiohttp.ClientTimeout(total=PATIENCE_SECONDS),
        )
        self._has: set[str] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self._session.close()

    async def api(self, method: str, path: str, body: object = None) -> Any:
        async with self._session.request(method, f"{self.site}/api/v1/{path}", json=body) as answer:
            await _check(answer)
            is_json = answer.content_type == "application/json"
            return await (answer.json() if is_json else answer.text())

    async def fill_in(self, path: str, fields: Mapping[str, str]) -> str:
        """Opens a form and sends it. Returns the address of the page that follows."""
        address, page = await self._open("GET", self.site + path)
        if not (token := _FORM_TOKEN.search(page)):
            raise InputError.because(_("%(url)s has no form", url=address))
        sent = {**fields, "csrfmiddlewaretoken": token[1]}
        return (await self._open("POST", address, sent))[0]

    async def socket(self, page: str) -> aiohttp.ClientWebSocketResponse:
        return await self._session.ws_connect(f"{page}socket", max_msg_size=0, compress=15)

    async def _open(self, method: str, address: str, form: object = None) -> tuple[str, str]:
        async with self._session.request(method, address, data=form) as answer:
            await _check(answer)
            page = await answer.text()
        files = set(_FILE.findall(page)) - self._has
        self._has |= files
        await asyncio.gather(*(self._fetch(answer.url.join(URL(html.unescape(f)))) for f in files))
        return str(answer.url), page

    async def _fetch(self, address: URL) -> None:
        async with self._session.get(address, auto_decompress=False) as answer:
            await _check(answer)
            await answer.read()


async def _check(answer: aiohttp.ClientResponse) -> None:
    if not answer.ok:
        is_ours = answer.content_type == "application/json"
        why = (await answer.json()).get("detail") if is_ours else answer.reason
        cause = _(
            "%(url)s answered %(status)s: %(why)s",
            url=str(answer.url),
            status=str(answer.status),
            why=str(why),
        )
        raise InputError.because(cause)

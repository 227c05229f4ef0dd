"""The addresses under which a listening socket is known."""

import ipaddress
import socket
from dataclasses import dataclass

from games.core import environment
from games.embedded import container
from games.embedded.network import networks, url_host


@dataclass(frozen=True)
class Addresses:
    """`public_url` is empty when no address is known that other computers can use."""

    local_url: str
    public_url: str
    other_urls: list[str]
    host_names: list[str]
    is_loopback: bool

    @classmethod
    def of(cls, listener: socket.socket, host: str, public_url: str) -> "Addresses":
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        names = [url_host(host), url_host(bound)]
        reachable = [] if address.is_loopback else [bound]
        if address.is_unspecified and container.is_inside():
            # Its host's address is unknown here, so links use the one that the browser used.
            bound, reachable = "127.0.0.1", []
            names += [] if public_url or environment.text("SERVER_SIM_ALLOWED_HOSTS") else ["*"]
        elif address.is_unspecified:
            bound, reachable = "127.0.0.1", list(networks())
            names += [*reachable, socket.gethostname(), f"{socket.gethostname()}.local"]
        urls = [f"http://{url_host(each)}:{port}" for each in reachable]
        if public_url:
            urls = [public_url.rstrip("/")]
        return cls(
            local_url=f"http://{url_host(bound)}:{port}",
            public_url=urls[0] if urls else "",
            other_urls=urls[1:],
            host_names=names,
            is_loopback=address.is_loopback,
        )

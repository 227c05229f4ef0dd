"""Where to listen, and which address to give to phones."""

import errno
import ipaddress
import re
import socket

import psutil

from server_sim.errors import InputError
from server_sim.i18n import phrase as _

_VIRTUAL_INTERFACE = re.compile(
    r"docker|br-|bridge|veth|virbr|vmnet|vmware|vbox|virtualbox|lxc|lxd|cni|podman"
    r"|u?tun|tap|wg|ppp|tailscale|zt|local area connection\*|bluetooth",
    re.IGNORECASE,
)
# Windows calls many virtual adapters “Ethernet 2”, so only Wi-Fi is sure to be real.
_WIFI = re.compile(r"wl|wi-?fi", re.IGNORECASE)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _type, _protocol, _name, address = min(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM),
            key=lambda found: found[0] != socket.AF_INET,
        )
        everywhere = address[0] == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=everywhere)
    except (socket.gaierror, UnicodeError):
        cause = _("“%(host)s” is not a host name or an address", host=host)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = _(
                "port %(port)s is in use by another program. Stop it, or add --port %(other)s",
                port=port,
                other=port % 65535 + 1,
            )
        else:
            reason = str(error.strerror).partition(" (while attempting")[0]
            cause = _("cannot listen on %(at)s: %(why)s", at=f"{host}:{port}", why=reason)
    raise InputError.because(cause)


def addresses_by_interface() -> dict[str, list[str]]:
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    return {
        name: [each.address for each in addresses if each.family == socket.AF_INET]
        for name, addresses in psutil.net_if_addrs().items()
        if name in up
    }


def networks() -> dict[str, str]:
    """The name of the interface at each address that phones may reach.

    The likeliest come first: Wi-Fi, then Ethernet, then containers and VPNs.
    """
    names = {
        address: name
        for name, addresses in addresses_by_interface().items()
        for address in addresses
        if not ipaddress.ip_address(address).is_loopback
    }

    def rank(address: str) -> tuple[bool, bool, bool]:
        is_virtual = bool(_VIRTUAL_INTERFACE.match(names[address]))
        is_link_local = ipaddress.ip_address(address).is_link_local
        return is_virtual, is_link_local, not _WIFI.match(names[address])

    return {address: names[address] for address in sorted(names, key=rank)}


def is_own_address(address: str) -> bool:
    """Much quicker than listing the interfaces, so any page may ask."""
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((address, 0))
    except OSError:
        return False
    return True


def url_host(address: str) -> str:
    return f"[{address}]" if ":" in address else address

import json
import os
import sys
import threading
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit

import click

from games.cli.common import data_dir_option, reporting_bad_input, web_address
from games.embedded import container
from games.embedded.addresses import Addresses
from games.embedded.network import listen


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets every network in from the start.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--public-url",
    envvar="SERVER_SIM_PUBLIC_URL",
    default="",
    callback=web_address,
    help="The address in join links and QR codes, if the one found is not right.",
)
@click.option("--monitor", is_flag=True, help="Also watch this machine, on a dashboard.")
@click.option(
    "--open/--no-open",
    "opens_browser",
    default=None,
    help="Open the site in a browser.  [default: when started by hand on a desktop]",
)
@data_dir_option
@click.option("--json", "as_json", is_flag=True, help="Print the addresses as JSON when ready.")
def serve(
    host: str, port: int, public_url: str, monitor: bool, opens_browser: bool | None, as_json: bool
) -> None:
    """Start the web app and its workers. Nothing else needs to be installed."""
    from games.embedded import phone_access, server

    if opens_browser is None:
        opens_browser = not as_json and _is_at_a_desktop()
    with reporting_bad_input(), listen(host, port) as listener:
        addresses = Addresses.of(listener, host, public_url)

        def greet(folder: Path, setup_path: str | None) -> None:
            # A secure cookie is kept only by a browser that came through TLS.
            public = urlsplit(addresses.public_url)
            site = f"https://{public.netloc}" if public.scheme == "https" else addresses.local_url
            setup_url = site + setup_path if setup_path else None
            public_url = addresses.public_url or phone_access.url()
            facts = {
                "url": addresses.local_url,
                "public_url": public_url or None,
                "setup_url": setup_url,
                "data_dir": str(folder),
            }
            greeting = _greeting(addresses, public_url, folder, setup_url, monitor)
            click.echo(json.dumps(facts) if as_json else greeting)
            if opens_browser:
                # Some browsers do not return until they are closed.
                first_page = setup_url or site
                threading.Thread(target=webbrowser.open, args=[first_page], daemon=True).start()

        server.serve(listener, addresses, greet, monitors=monitor)


def _is_at_a_desktop() -> bool:
    has_a_screen = sys.platform in ("win32", "darwin") or any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
    return has_a_screen and sys.stdout.isatty() and not os.getenv("SSH_CONNECTION")


def _greeting(
    addresses: Addresses, public_url: str, folder: Path, setup_url: str | None, monitor: bool
) -> str:
    lines = ["", f"Server Commons is running at {click.style(addresses.local_url, bold=True)}", ""]
    if setup_url:
        lines += ["Create the teacher's account with this one-time link:", f"  {setup_url}", ""]
    if public_url:
        lines.append(f"Students reach it at {click.style(public_url, bold=True)}")
    elif container.is_inside():
        lines += [
            "Join links and QR codes use the address that you open the site by. For phones, open",
            "it by your computer's address on the network, or set SERVER_SIM_PUBLIC_URL to that.",
        ]
    elif addresses.is_loopback:
        lines += [
            "Only this computer can reach it so far. When you have a class, sign in and press",
            '"Let phones in". On a server with no screen, start it with --host 0.0.0.0 instead.',
        ]
    else:
        lines.append("This computer is on no network, so phones cannot reach it yet.")
    if addresses.other_urls:
        lines.append("If phones cannot open that, start it again with one of")
        lines += [f"  --public-url {url}" for url in addresses.other_urls]
    if monitor:
        lines += [
            "",
            f"Sign in to see this machine's dashboard, at {addresses.local_url}/machines/",
        ]
    lines += ["", f"Data is kept in {folder}"]
    if container.is_inside() and not container.keeps(folder):
        lines += [
            "WARNING: that folder has no named volume, so the next container will start empty.",
            f"To keep accounts and results, run the image with --volume server-sim:{folder}",
        ]
    return "\n".join([*lines, "Press Ctrl-C to stop."])

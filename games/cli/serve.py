import json
from pathlib import Path
from urllib.parse import urlsplit

import click

from games.cli.common import data_dir_option, reporting_bad_input, web_address
from games.embedded.addresses import Addresses
from games.embedded.network import listen


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets the classroom's network in.",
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
@data_dir_option
@click.option("--json", "as_json", is_flag=True, help="Print the addresses as JSON when ready.")
def serve(host: str, port: int, public_url: str, monitor: bool, as_json: bool) -> None:
    """Start the web app and its workers. Nothing else needs to be installed."""
    from games.embedded import server

    with reporting_bad_input(), listen(host, port) as listener:
        addresses = Addresses.of(listener, host, public_url)

        def greet(folder: Path, setup_path: str | None) -> None:
            # A secure cookie is kept only by a browser that came through TLS.
            public = urlsplit(addresses.public_url)
            site = f"https://{public.netloc}" if public.scheme == "https" else addresses.local_url
            setup_url = site + setup_path if setup_path else None
            facts = {
                "url": addresses.local_url,
                "public_url": addresses.public_url or None,
                "setup_url": setup_url,
                "data_dir": str(folder),
            }
            click.echo(
                json.dumps(facts) if as_json else _greeting(addresses, folder, setup_url, monitor)
            )

        server.serve(listener, addresses, greet, monitors=monitor)


def _greeting(addresses: Addresses, folder: Path, setup_url: str | None, monitor: bool) -> str:
    lines = ["", f"Server Commons is running at {click.style(addresses.local_url, bold=True)}", ""]
    if setup_url:
        lines += ["Create the teacher's account with this one-time link:", f"  {setup_url}", ""]
    if addresses.public_url:
        lines.append(f"Students reach it at {click.style(addresses.public_url, bold=True)}")
    elif addresses.is_loopback:
        lines += [
            "Only this computer can reach it. To let the classroom's network in, start it with",
            '  server-sim serve --host 0.0.0.0     (or: make run ARGS="--host 0.0.0.0")',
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
    return "\n".join([*lines, "", f"Data is kept in {folder}", "Press Ctrl-C to stop."])

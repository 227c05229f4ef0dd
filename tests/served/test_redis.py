"""What the settings make of REDIS_URL, tried on a real Redis."""

import asyncio
import runpy
import subprocess

import kombu
import pytest
from channels_redis.pubsub import RedisPubSubChannelLayer

from games import settings
from games.core.pubsub import WEB_PROCESSES
from tests.support import services
from tests.support.needs import needs

pytestmark = needs("redis-server", "openssl")


@pytest.fixture
def settings_for(monkeypatch):
    def settings_for(url):
        monkeypatch.setenv("REDIS_URL", url)
        return runpy.run_path(settings.__file__)

    return settings_for


def test_two_installations_on_one_redis_do_not_hear_each_other(settings_for):
    async def first_heard(url):
        ours, same, theirs = (
            RedisPubSubChannelLayer(
                **settings_for(url + end)["CHANNEL_LAYERS"]["default"]["CONFIG"]
            )
            for end in ("", "/0", "/1")
        )
        await ours.group_add(WEB_PROCESSES, channel := await ours.new_channel())
        heard = asyncio.ensure_future(ours.receive(channel))
        for _until_subscribed in range(500):
            await theirs.group_send(WEB_PROCESSES, {"from": "theirs"})
            await same.group_send(WEB_PROCESSES, {"from": "ours"})
            if (await asyncio.wait([heard], timeout=0.1))[0]:
                break
        for layer in (ours, same, theirs):
            await layer.flush()
        return heard.result()

    with services.Redis() as redis:
        assert asyncio.run(first_heard(redis.url)) == {"from": "ours"}


def test_the_broker_checks_the_certificate(settings_for, tmp_path):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", services.free_port()
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
    where = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *where], check=True)
    tls = ["--tls-port", str(port), "--tls-key-file", key, "--tls-cert-file", certificate]

    def connect(query):
        url = settings_for(f"rediss://127.0.0.1:{port}{query}")["CELERY_BROKER_URL"]
        with kombu.Connection(url) as broker:
            return broker.ensure_connection(max_retries=0).connected

    with services.Redis(["--save", "", *tls, "--tls-auth-clients", "no"]):
        assert connect(f"?ssl_ca_certs={certificate}")
        with pytest.raises(kombu.exceptions.OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            connect("")

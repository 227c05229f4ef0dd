"""What the settings make of REDIS_URL, tried on a real Redis."""

import asyncio
import runpy
import subprocess

import kombu
import pytest
from channels_redis.pubsub import RedisPubSubChannelLayer

from games import settings
from games.core import pubsub
from games.core.pubsub import Publication, PubSub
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
        await ours.group_add("room.1", channel := await ours.new_channel())
        heard = asyncio.ensure_future(ours.receive(channel))
        for _until_subscribed in range(500):
            await theirs.group_send("room.1", {"from": "theirs"})
            await same.group_send("room.1", {"from": "ours"})
            if (await asyncio.wait([heard], timeout=0.1))[0]:
                break
        for layer in (ours, same, theirs):
            await layer.flush()
        return heard.result()

    with services.Redis() as redis:
        assert asyncio.run(first_heard(redis.url)) == {"from": "ours"}


def test_a_process_gets_only_the_rooms_that_its_sockets_are_in(monkeypatch):
    """Two processes, each with a layer of its own."""
    received = []

    class Layer(RedisPubSubChannelLayer):
        def deserialize(self, message):
            received.append(batch := super().deserialize(message))
            return batch

    async def send_to_two_rooms(url):
        layers = [RedisPubSubChannelLayer(hosts=[url]), Layer(hosts=[url])]
        monkeypatch.setattr(pubsub, "get_channel_layer", iter(layers).__next__)
        monkeypatch.setattr(pubsub, "SECONDS_TO_START_LISTENING", 30)
        sender, listener, heard = PubSub(), PubSub(), asyncio.Queue()
        running = [asyncio.create_task(each.run()) for each in (sender, listener)]
        await asyncio.sleep(0)
        for own, other in (("room.1/a", "room.2/a"), ("room.2/a", "room.1/a")):
            listener.subscribe_to(own, heard.put_nowait)
            await listener.until_heard(own)
            # One round trip, in which Redis takes the subscription that was sent just before.
            await layers[1].group_send("nobody", {})
            received.clear()
            sender.send([Publication(other, "not for it"), Publication(own, "news")])
            assert await asyncio.wait_for(heard.get(), 30) == Publication(own, "news")
            assert [batch["publications"] for batch in received] == [[[own, "news", None]]]
            listener.unsubscribe_from(own, heard.put_nowait)
        for task in running:
            task.cancel()
        await asyncio.wait(running)
        for layer in layers:
            await layer.flush()

    with services.Redis() as redis:
        asyncio.run(send_to_two_rooms(redis.url))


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

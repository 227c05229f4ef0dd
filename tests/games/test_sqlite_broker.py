from concurrent.futures import ThreadPoolExecutor

from kombu import Connection

from games.core.sqlite_broker import Transport


def test_each_message_reaches_one_consumer_of_its_queue_in_order(tmp_path):
    def connect():
        options = {"file": str(tmp_path / "broker")}
        return Connection("localhost", transport=Transport, transport_options=options)

    def take_all(name):
        with connect() as connection:
            queue = connection.SimpleQueue(name, no_ack=True)
            return [each.payload for each in iter(lambda: queue.queue.get(no_ack=True), None)]

    with connect() as connection:
        connection.SimpleQueue("long").put("other")
        for number in range(200):
            connection.SimpleQueue("short").put(number)
    with ThreadPoolExecutor(3) as threads:
        taken = list(threads.map(take_all, ["short"] * 3))
    assert all(own == sorted(own) for own in taken)
    assert sorted(number for own in taken for number in own) == list(range(200))
    assert take_all("long") == ["other"]

import re
from urllib.parse import urljoin

from tests.support.scenarios import job
from tests.support.server import Client


def fetch_static_files(client, page):
    """Those that the page names, and every module that they import."""
    addresses = re.findall(r'"(/static/[^"]+)"', client.get(page).text)
    for address in addresses:
        text = client.get(address).raise_for_status().text
        imports = re.findall(r'from "(\.[^"]+)"', text) if "/commons/" in address else []
        addresses += {urljoin(address, each) for each in imports} - set(addresses)


def play_a_round(server, teacher, nickname):
    """A room of one round, with one student. Returns the address of its console."""
    student = Client(server.url)
    console, code = teacher.new_room(rounds=1)
    page = student.join(code, nickname)
    in_danish = Client(server.url).get(f"/join/{code}/", headers={"Accept-Language": "da"})
    assert "Kaldenavn" in in_danish.text
    fetch_static_files(student, page)
    fetch_static_files(teacher, console)
    with student.socket(page) as socket, teacher.socket(console) as watching:
        socket.until()
        watching.until()
        teacher.control(console, "start")
        socket.take_seat()
        socket.send(type="move", round=1, choice={"workers": 32})
        socket.until(lambda message: message.get("over"))
        watching.until(lambda message: message.get("over"))
    return console


def use_every_part(server, policy="fair_share"):
    """Plays a round in a room and runs a scenario. Returns the room's export."""
    teacher, student = server.teacher(), Client(server.url)
    console = play_a_round(server, teacher, "Otter")
    scenario = {"server": {"cores": 32}, "actors": [job("A", 3200, 32)]}
    run = student.run(scenario | {"policies": [{"kind": policy}]})
    with student.socket(run) as socket:
        done = socket.until(lambda message: message["status"] == "done")
    assert done["display"]["summary"]["duration"] == 100
    return teacher.get(f"{console}moves.csv").text

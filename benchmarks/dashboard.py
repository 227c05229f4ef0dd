"""Machines on a site: `python -m benchmarks.dashboard [latency] [class] [year]`."""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from benchmarks.hall import CLASS, embedded, meanwhile, ours, seeded
from games.monitor.buffer import Buffer
from games.monitor.sending import Sender
from server_sim.machines.sample import Sample
from tests.support.browser import DESKTOP, chromium
from tests.support.server import Client, Server, clean_environment, wait_until

DAY = 86400
SPANS = {"15 min": 900, "hour": 3600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY}
SPANS |= {"90 days": 90 * DAY, "year": 365 * DAY}
_WHEN_IT_SHOWS = """(name) => {
    const users = document.getElementById("users");
    window.shown = new Promise((resolve) => {
        const look = () => users.textContent.includes(name) && resolve(Date.now());
        new MutationObserver(look).observe(users, {childList: true});
    });
}"""


def crowded(users, rng, first="user0"):
    """Every user computes and most are starved, which is the most work for the site."""
    workers = [400, *(rng.randint(1, 2) for _user in range(users - 1))]
    uses = [
        {
            "user": f"user{number}" if number else first,
            "workers": count,
            "cores": int(128_000 * count / sum(workers)) / 1000,
            "memory_gb": round(rng.uniform(1, 5), 2),
        }
        for number, count in enumerate(workers)
    ]
    size = {"cores": 128, "idle_cores": 0, "memory_gb": 1024, "available_gb": 500}
    return Sample(seconds=5, sharing="workers", uses=uses, **size)


def add_machine(teacher):
    made = teacher.as_a_page("POST", "/api/v1/machines", json={"name": "stats"}).json()
    route = f"/api/v1/machines/{made['id']}"
    return made | {
        "link": teacher.as_a_page(
            "PATCH", route, json={"is_shared": True, "shows_names": True}
        ).json()["share_link"]
    }


def latency():
    """From the monitor having a sample to its user's name being in an open page."""
    with (
        embedded() as (site, _webs),
        chromium() as browser,
        tempfile.TemporaryDirectory() as folder,
    ):
        machine, page = add_machine(site.teacher()), browser.new_context(**DESKTOP).new_page()
        page.goto(machine["link"])
        buffer, rng, times = Buffer(Path(folder) / "samples"), random.Random(0), []
        sender = Sender(site.url, machine["token"], buffer, lambda _text: None)
        for number in range(40):
            sample = crowded(100, rng, name := f"newcomer{number}.")
            page.evaluate(_WHEN_IT_SHOWS, name)
            began_at = time.time()
            buffer.add(sample)
            sender.send_all()
            times.append(page.evaluate("window.shown") - 1000 * began_at)
            time.sleep(1)
    print(f"100 users to the page: median {median(times):.0f} ms, most {max(times):.0f} ms")


@contextmanager
def with_fifty_machines():
    """Each sends a sample of 100 users every five seconds. Ten dashboards are open."""
    with embedded() as (site, webs), Client(site.url) as client, ExitStack() as running:
        teacher, rng = site.teacher(), random.Random(0)
        machines = [add_machine(teacher) for _machine in range(50)]
        sample, began_at, turns = (
            crowded(100, rng).model_dump(),
            time.monotonic(),
            itertools.count(),
        )
        viewers = [running.enter_context(teacher.socket(m["page"])) for m in machines[:10]]

        def send():
            number, at = divmod(turn := next(turns), len(machines))
            time.sleep(max(0, began_at + turn / 10 - time.monotonic()))
            body = {
                "stream": "one",
                "samples": [{"number": number + 1, "age": 0, "sample": sample}],
            }
            bearer = {"Authorization": f"Bearer {machines[at]['token']}"}
            answer = client.post("/api/v1/machines/samples", json=body, headers=bearer)
            assert answer.json() == {"new": 1}
            if at < len(viewers):
                viewers[at].send(type="span", span={"seconds": 900})

        with meanwhile(send):
            yield site, webs
        print(f"  samples stored: {next(turns) / (time.monotonic() - began_at):.1f} a second")


def beside_a_class():
    for seed, set_up in itertools.product(range(5), (embedded, with_fifty_machines)):
        ours(set_up, seeded(CLASS, seed))


def fill_a_year():
    """Runs with the site's database. Each day is stored and then thinned, in turn."""
    import django
    import numpy as np

    django.setup()
    from games.machines import models, receiving, thinning
    from server_sim.machines.episodes import troubles_in
    from server_sim.machines.history import History

    machine, rng, now = models.Machine.objects.get(), random.Random(0), time.time() // 900 * 900
    numbers = {f"user{number}": number for number in range(50)}
    machine.users["names"] = list(numbers)
    machine.save()
    quarter = History.of(
        ((60 * (n + 1), crowded(50, rng).model_copy(update={"seconds": 60})) for n in range(15)),
        numbers,
    )
    [trouble] = troubles_in(crowded(50, rng), 0, None)
    for midnight in np.arange(now - 7200 - 365 * DAY, now - 7200, DAY).tolist():
        blocks, episodes = [], []
        for start in np.arange(midnight, midnight + DAY, 900).tolist():
            frames = quarter.frames.copy()
            frames["start"] += start
            frames["end"] += start
            content = History(frames, quarter.entries).to_bytes()
            blocks.append(
                models.Block(
                    machine=machine, step=60, start=start, end=start + 900, content=content
                )
            )
        for start in np.arange(midnight, midnight + DAY, 7200).tolist():
            span = {"start": start, "end": start + 600}
            content = trouble.model_copy(update=span).model_dump_json()
            episodes.append(
                models.Episode(
                    machine=machine, kind="starved", is_listed=True, content=content, **span
                )
            )
        models.Block.objects.bulk_create(blocks)
        models.Episode.objects.bulk_create(episodes)
        thinning.thin(machine, midnight + DAY)
    receiving.BATCHES = receiving.RateLimit("samples", most=10_000, seconds=60)
    for number in range(1, 1441):
        sent = {
            "number": number,
            "age": time.time() - now + 7200 - 5 * number,
            "sample": crowded(50, rng),
        }
        receiving.receive(machine.pk, receiving.Batch(stream="one", samples=[sent]))


def year():
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as site:
        machine, data = add_machine(teacher := site.teacher()), Path(folder) / "data dir"
        site.stop()
        before = (data / "db.sqlite3").stat().st_size
        environment = clean_environment(
            SERVER_SIM_DATA_DIR=str(data), DJANGO_SETTINGS_MODULE="games.settings"
        )
        filling = "from benchmarks.dashboard import fill_a_year; fill_a_year()"
        subprocess.run([sys.executable, "-c", filling], env=environment, check=True)
        size = sum(each.stat().st_size for each in data.glob("db.sqlite3*")) - before
        print(f"a year of 50 users who always compute: {size / 1e6:.0f} MB")
        site.start()
        wait_until(lambda: teacher.get("/status.json").is_success)
        with teacher.socket(machine["page"]) as socket, chromium() as browser:
            page = browser.new_context(**DESKTOP).new_page()
            for title, seconds in SPANS.items():
                answers, pages = [], []
                for _repeat in range(5):
                    began_at = time.perf_counter()
                    socket.send(type="span", span={"seconds": seconds})
                    socket.until(lambda message: message["type"] == "past")
                    answers.append(time.perf_counter() - began_at)
                    began_at = time.perf_counter()
                    page.goto(f"{machine['link']}?seconds={seconds}")
                    page.locator("[data-chart=memory] .scatterlayer .trace").first.wait_for(
                        state="attached"
                    )
                    pages.append(time.perf_counter() - began_at)
                print(
                    f"  {title}: the site answers in {max(answers):.2f} s at most; the page "
                    f"with its plots takes {median(pages):.2f} s, and {max(pages):.2f} s at most"
                )


if __name__ == "__main__":
    cases = {"latency": latency, "class": beside_a_class, "year": year}
    for name in sys.argv[1:] or cases:
        cases[name]()

from server_sim import Scenario, simulate


def job(name, work, workers, **more):
    return {"name": name, "work": work, "workers": workers, **more}


def run(*actors, policies=(), ticks=None, cores=32, **server):
    scenario = {"server": {"cores": cores, **server}, "actors": actors, "policies": policies}
    return simulate(Scenario.parse({**scenario, "ticks": ticks}))


def finish_times(result):
    return {actor.name: actor.finished_at for actor in result.actors}


def essay(*policies, heavy=None, **more):
    """3,200 against 320, as a document."""
    actors = [job("A", 3200, 32) | (heavy or {}), job("B", 320, 32)]
    return {"server": {"cores": 32}, "actors": actors, "policies": list(policies), **more}


# Enough jobs at once to keep a worker busy for a few seconds.
SLOW = {
    "server": {"cores": 64, "scheduler": "per_user"},
    "actors": [job(f"J{n}", 100 + n, 4, start=n / 10, role="B") for n in range(6000)],
    "policies": [{"kind": "reservation", "cores": 8}],
}

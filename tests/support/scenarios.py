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

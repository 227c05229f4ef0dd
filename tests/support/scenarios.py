from server_sim import Scenario, simulate


def job(name, work, workers, **more):
    return {"name": name, "work": work, "workers": workers, **more}


def run(*actors, policies=(), ticks=None, cores=32, **server):
    scenario = {"server": {"cores": cores, **server}, "actors": actors, "policies": policies}
    return simulate(Scenario.parse({**scenario, "ticks": ticks}))


def finish_times(result):
    return {actor.name: actor.finished_at for actor in result.actors}

"""Seeded scenarios that reach every corner of the engine. A few are not valid."""

RIGHTS = {
    "on_demand": "on_demand",
    "right_to_shut_down": "shuts_down",
    "cap_with_requests": "asks_for_more",
}
WITH_A_QUEUE = (
    *("process_cap", "core_cap", "memory_cap", "reservation"),
    *("on_demand", "more_capacity", "right_to_shut_down"),
)


def random_policies(rng):
    """Every kind that shares cores, with settings that bite."""
    settings = {
        "fair_share": {},
        "forced_nice": {"nice": rng.randint(-5, 19)},
        "process_cap": {"workers": rng.choice([4, 8, 11, 32])},
        "core_cap": {"cores": rng.choice([2, 4, 8, 13])},
        "cap_with_requests": {"cores": rng.choice([4, 8]), "granted": rng.random() < 0.8},
        "memory_cap": {"memory_gb": rng.choice([8, 20, 33.3])},
        "reservation": {"cores": rng.choice([1, 4, 8]), "applies_to": rng.choice("AB")},
        "on_demand": {"cores": 4, "memory_gb": rng.choice([None, 16]), "price_per_use": 2},
        "more_capacity": {"cores": rng.choice([-4, 8]), "memory_gb": 16, "price_per_core": 0.1},
        "overload_penalty": {"cores": rng.choice([1, 4])},
        "escalating_penalty": {"cores": rng.choice([4, 12]), "patience": 13, "lifted_after": 21},
        "right_to_shut_down": {"when": rng.choice(["at_once", "next_period"])},
    }
    policies = []
    for kind in rng.sample(list(settings), rng.choice([0, 1, 1, 2, 3, 5, 8, 12])):
        is_for_all = kind in ("fair_share", "more_capacity")
        for who in [None] if is_for_all else rng.choice([[None], [None], "A", "B", "AB"]):
            policies.append({"kind": kind, "applies_to": who, **settings[kind]})
    return policies


def random_job(rng, number, is_round):
    """Round numbers make events coincide, which is where two engines would part."""

    def amount(low, high, *usual):
        return rng.choice(usual) if is_round else rng.uniform(low, high)

    return {
        "name": f"J{number}",
        "user": rng.choice([None, "ann", "bo", "cy"]),
        "role": rng.choice("AB"),
        "work": amount(5, 2000, 80, 320, 1600),
        "workers": rng.choice([1, 2, 4, 8, 16, 24, 96]),
        "nice": rng.choice([0, 0, 0, 5, 19, -3]),
        "start": amount(0, 150, 0, 0, 10, 40, 100),
        "worker_memory_gb": rng.choice([0, amount(0, 2, 0.5, 1)]),
        "product_memory_gb": rng.choice([0, amount(0, 20, 4, 16)]),
        "serial_fraction": rng.choice([0, 0, 0, amount(0, 0.3, 0.1, 1)]),
        "overhead": rng.choice([0, 0, 0, amount(0, 1, 1)]),
    }


def random_scenario(rng):
    policies, is_round = random_policies(rng), rng.random() < 0.5
    jobs = [random_job(rng, number, is_round) for number in range(rng.choice([1, 2, 3, 6, 12]))]
    for policy in policies:
        for job in jobs:
            if policy["kind"] in RIGHTS and policy["applies_to"] in (None, job["role"]):
                job[RIGHTS[policy["kind"]]] = rng.random() < 0.3
    return {
        "server": {
            "cores": rng.choice([16, 24, 32]),
            "scheduler": rng.choice(["linux", "linux", "per_user", "classic"]),
            "memory_gb": rng.choice([48, 128]),
            "when_memory_is_full": rng.choice(["warn", "swap", "refuse", "kill"]),
        },
        "actors": jobs,
        "policies": policies,
        "ticks": rng.choice([None, None, 100, 250]),
        "period": rng.choice([40, 100]),
    }


def random_queued_scenario(rng):
    """A valid one, whose first policy is a batch queue."""
    scenario = random_scenario(rng)
    queue = {
        "kind": "batch_queue",
        "backfill": rng.choice(["easy", "easy", "none"]),
        "order": rng.choice(["arrival", "fair_share", "shortest"]),
        "half_life": rng.choice([20, 10_000]),
        "max_cores_per_user": rng.choice([None, None, 16]),
        "max_time": rng.choice([None, None, 500]),
        "gpus": rng.choice([None, 4]),
    }
    by_kind = {each["kind"]: each for each in scenario["policies"] if each["kind"] in WITH_A_QUEUE}
    jobs = [random_job(rng, number, is_round=rng.random() < 0.5) for number in range(12)]
    for job in jobs:
        job |= {"gpus": rng.choice([0, 0, 1, 3]), "requested_time": rng.choice([None, 30, 200])}
        for kind, policy in by_kind.items():
            if kind in RIGHTS and policy["applies_to"] in (None, job["role"]):
                job[RIGHTS[kind]] = rng.random() < 0.1
    server = scenario["server"] | {"scheduler": "linux"}
    return scenario | {"server": server, "actors": jobs, "policies": [queue, *by_kind.values()]}

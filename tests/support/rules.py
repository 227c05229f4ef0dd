from server_sim.play.rules import Rules
from server_sim.play.scoring import score
from server_sim.play.trials import Situation

LEVERS = {
    "nice": {"kind": "forced_nice", "applies_to": "A", "price": 0.1},
    "cap": {"kind": "process_cap", "workers": 16, "price": 0.2},
    "reserve": {"kind": "reservation", "cores": 16, "price": 0.2},
    "demand": {
        "kind": "on_demand",
        "applies_to": "B",
        "cores": 16,
        "price": 0.3,
        "price_per_use": 2,
    },
    "stop": {"kind": "right_to_shut_down", "applies_to": "B"},
    "stop-later": {"kind": "right_to_shut_down", "applies_to": "B", "when": "next_period"},
    "fair": {"kind": "fair_share", "price": 0.6},
    "memory": {"kind": "memory_cap", "memory_gb": 68, "price": 0.3},
    "bigger": {"kind": "more_capacity", "cores": 32, "memory_gb": 128, "price_per_core": 0.05},
    "cores": {"kind": "core_cap", "applies_to": "A", "cores": 8},
    "asking": {"kind": "cap_with_requests", "applies_to": "A", "cores": 16, "fee": 2},
    "overload": {"kind": "overload_penalty", "cores": 4},
    "tiers": {"kind": "escalating_penalty", "cores": 20, "patience": 60, "lifted_after": 150},
}


def reference_rules(*, server=None, worker_gb=1, work=3200, menu=(8, 16, 32, 64, 96), **more):
    memory = {"worker_memory_gb": worker_gb, "product_memory_gb": 4}
    usual_server = {"cores": 32, "memory_gb": 128, "when_memory_is_full": "swap"}
    return Rules.parse(
        {
            "server": usual_server | (server or {}),
            "heavy": {"name": "A", "work": work, "workers": 32, **memory},
            "light": {"name": "B", "work": 1600, "workers": 16, **memory},
            "heavy_menu": {"workers": menu, "nice": [0, 10, 19]},
            "par_work": 3200,
            "light_menu": {"workers": [0, 8, 16]},
            "levers": [{"key": key, "name": key, "policy": each} for key, each in LEVERS.items()],
            **more,
        }
    )


def score_round(rules, state):
    return score(rules, None if state.server_down else Situation.of(state), state.draw)

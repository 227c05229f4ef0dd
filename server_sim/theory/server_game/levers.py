"""The game's usual levers at their usual prices, sized for any server."""

from server_sim import policies
from server_sim.engine.spec import Actor, Server

PRICES = {
    "forced_nice": 0.1,
    "process_cap": 0.2,
    "core_cap": 0.2,
    "cap_with_requests": 0.2,
    "reservation": 0.2,
    "memory_cap": 0.3,
    "on_demand": 0.3,
    "fair_share": 0.6,
    "more_capacity": 1.6,
    "right_to_shut_down": 0.0,
}
PRICE_PER_USE = 2


def usual_levers(server: Server, heavy: Actor) -> list[policies.Policy]:
    half, memory = max(1, server.cores // 2), server.memory_gb
    levers: list[policies.Policy] = [
        policies.ForcedNice(applies_to="A"),
        policies.ProcessCap(workers=half),
        policies.Reservation(cores=half),
        policies.OnDemand(applies_to="B", cores=half, price_per_use=PRICE_PER_USE),
        policies.FairShare(),
        policies.MoreCapacity(cores=server.cores, memory_gb=memory or 0),
    ]
    if memory and (cap := memory / 2 + heavy.product_memory_gb) < memory:
        levers.append(policies.MemoryCap(memory_gb=max(cap, 0.001)))
    return [each.model_copy(update={"price": PRICES[each.kind]}) for each in levers]

"""The game's usual levers at their usual prices, sized for any server."""

from server_sim import policies
from server_sim.theory.commons import Commons


def usual_levers(commons: Commons) -> list[policies.Policy]:
    server, heavy = commons.scenario.server, commons.jobs()[0]
    half, memory = max(1, server.cores // 2), server.memory_gb
    levers: list[policies.Policy] = [
        policies.ForcedNice(applies_to="A", price=0.1),
        policies.ProcessCap(workers=half, price=0.2),
        policies.Reservation(cores=half, price=0.2),
        policies.OnDemand(applies_to="B", cores=half, price=0.3, price_per_use=2),
        policies.FairShare(price=0.6),
        policies.MoreCapacity(cores=server.cores, memory_gb=memory or 0, price=1.6),
    ]
    if memory and (cap := memory / 2 + heavy.product_memory_gb) < memory:
        levers.append(policies.MemoryCap(memory_gb=max(cap, 0.001), price=0.3))
    return levers

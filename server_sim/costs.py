"""What a run has cost, from its start to its end."""

from collections import defaultdict

from server_sim.scenario import Scenario


def cost_so_far(scenario: Scenario, duration: float) -> list[tuple[float, float]]:
    """The corners of a line. A one-off charge gives two of them at the same time."""
    server, policies = scenario.server, scenario.policies
    charges: dict[float, float] = defaultdict(float)
    for policy in policies:
        for actor in scenario.actors:
            if (
                (charge := policy.price_of_arrival(actor))
                and policy.covers(actor)
                and actor.start < duration
            ):
                charges[actor.start] += charge
    new_rates = {each.at: each.cost_per_tick for each in server.cost_changes if each.at < duration}
    per_period = sum(policy.price_per_period for policy in policies)

    corners = []
    then, total, rate = 0.0, server.fixed_cost, server.cost_per_tick
    for now in sorted({0.0, duration, *charges, *new_rates}):
        total += rate * (now - then) + per_period * ((now - then) / scenario.period)
        corners.append((now, total))
        if now in charges:
            total += charges[now]
            corners.append((now, total))
        then, rate = now, new_rates.get(now, rate)
    return corners

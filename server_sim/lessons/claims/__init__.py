"""What a lesson can claim. Each claim is derived from the rules that it is given."""

from server_sim.lessons.claims import capacity, limits, live, queues, tables
from server_sim.lessons.claims.base import Claim

__all__ = ["CLAIMS", "Claim"]

CLAIMS = {
    claim.key: claim for each in (tables, limits, capacity, queues, live) for claim in each.CLAIMS
}

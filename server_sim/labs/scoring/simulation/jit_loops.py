"""The simulator, compiled. Import it only when it is needed."""

from server_sim.jit import compiled, offer_to_compiled_code
from server_sim.labs.scoring.simulation import scheduler, scores, simulator

offer_to_compiled_code(scores, scheduler, simulator)
simulate = compiled(simulator.simulate)

"""How near is a queue's replay to real logs, and how often does "Did it work?" see a false effect?

python -m benchmarks.advice LOG [LOG ...]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from server_sim import InputError
from server_sim.labs.acela import predicted_requests
from server_sim.traces import advise, follow_up, read_log
from server_sim.traces.advice import summary

WINDOWS = 12


def with_no_change(log):
    """Each pair of neighbouring stretches is compared, though no rule is known to have changed."""
    stretch, outcomes = np.arange(len(log.user)) * WINDOWS // len(log.user), Counter()
    for first in range(WINDOWS - 1):
        before, after = (log.part(stretch == each) for each in (first, first + 1))
        try:
            found = follow_up(before, after, {"own_rule": {"name": "easy+fair_share"}})
        except InputError:
            continue
        for each in found.groups.values():
            outcomes[each.outcome] += 1
            outcomes["halved or doubled"] += not 0.5 < (each.observed + 1) / (each.before + 1) < 2
    return dict(outcomes)


def main(*paths):
    for path in map(Path, paths):
        advice = advise(log := read_log(path), {"model": "queue"}, predict=predicted_requests)
        print(f"{path.name}: {summary.headline(advice)}")
        for label, waits in summary.fit_by_group(advice):
            print(f"  {label}: logged {waits.logged:,.0f} s, replayed {waits.replayed:,.0f} s")
        for each in advice.ranking:
            print(f"  {summary.title_of(each)}: {each.best.score:.2f}")
        print("  With no change:", with_no_change(log))


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))

"""Does the batch queue start jobs in the order that a real Slurm does?

    python -m benchmarks.slurm_queue

It needs what `benchmarks.scratch_slurm` needs. Three dozen jobs sleep on a node that claims 32
cores. Slurm's own account of them is then read as a log, and replayed through the queue.
"""

import random
import time
from io import BytesIO
from itertools import combinations

import numpy as np

from benchmarks.scratch_slurm import CORES, HEAVY, LIGHT, scratch_cluster
from server_sim import Server
from server_sim.policies import BatchQueue
from server_sim.traces import read_log, replay
from tests.support.server import wait_until

JOBS = 36
# By default Slurm backfills every 30 seconds, and plans in steps of a minute.
PROMPT = "SchedulerParameters=bf_interval=1,bf_resolution=1,sched_interval=1,batch_sched_delay=0"
SCHEDULERS = {"sched/builtin": "none", "sched/backfill": "easy"}


def jobs():
    """When to submit each, its cores, its seconds, and its request. Slurm takes whole minutes."""
    rng, now = random.Random(0), 0
    for _job in range(JOBS):
        now += rng.randint(1, 7)
        yield (
            now,
            rng.choice([2, 4, 8, 8, 16, 24, 32]),
            rng.randint(6, 30),
            rng.choice([1, 1, 2, 4]),
        )


def run_through(cluster):
    began, ids = time.monotonic(), []
    for number, (when, cores, seconds, minutes) in enumerate(jobs()):
        time.sleep(max(0, began + when - time.monotonic()))
        asking = f"--parsable -c {cores} --mem 1G -t {minutes} -o /dev/null"
        user = (HEAVY, LIGHT)[number % 2]
        ids.append(cluster.shell(f"sbatch {asking} --wrap 'sleep {seconds}'", user).strip())
    while cluster.shell("squeue -h"):
        assert time.monotonic() < began + 900, "the jobs did not end"
        time.sleep(1)
    columns = "JobID,User,Submit,Start,Elapsed,NCPUS,Timelimit,State"
    account = f"sacct -a -X -P -o {columns} -j {','.join(ids)}"
    wait_until(lambda: cluster.shell(account).count("COMPLETED") == JOBS)
    return read_log(BytesIO(cluster.shell(account).encode()))


def compare(title, log, backfill):
    waits = replay(log, Server(cores=CORES), [BatchQueue(backfill=backfill)]).wait
    real, ours = log.submit + log.wait, log.submit + waits
    pairs = list(combinations(range(JOBS), 2))
    swapped = sum((real[a] - real[b]) * (ours[a] - ours[b]) < 0 for a, b in pairs)

    def went_ahead(starts):
        return int((starts[1:] < np.maximum.accumulate(starts)[:-1]).sum())

    print(
        f"{title} against backfill {backfill}: {swapped} of {len(pairs)} pairs start in the "
        f"other order. Jobs that went ahead: {went_ahead(real)} and {went_ahead(ours)}. "
        f"Mean wait: {log.wait.mean():.0f} and {waits.mean():.0f} s.",
        flush=True,
    )


def main():
    with scratch_cluster() as cluster:
        for scheduler, backfill in SCHEDULERS.items():
            cluster.restart(f"SchedulerType={scheduler}\n{PROMPT}\n{cluster.real_node}")
            node = cluster.daemon("slurmd -D -N paper", cluster.ports["node"])
            compare(scheduler, run_through(cluster), backfill)
            node.terminate()
            node.wait()


if __name__ == "__main__":
    main()

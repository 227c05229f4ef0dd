"""A Decima cluster part of the way through its jobs, and the same as the reference takes it."""

import jax.numpy as jnp
import numpy as np

from server_sim.labs.decima import jit_loops
from server_sim.labs.decima.network import features
from server_sim.labs.decima.network.reference import JobGraph
from server_sim.labs.decima.simulation.cluster import cluster_for
from server_sim.labs.decima.workloads.generator import generated
from server_sim.labs.decima.workloads.jobs import workload


def busy_cluster(rng, jobs=3, stages=6, decisions=12):
    cluster = cluster_for(workload([generated(rng, 50, stages) for _job in range(jobs)], 0, rng))
    assert jit_loops.step(cluster, -1, 0)
    for _decision in range(decisions):
        assert jit_loops.step(cluster, rng.choice(cluster.stages["is_open"].nonzero()[0]), 1)
    return cluster


def as_job_graphs(cluster):
    """The jobs that have an open stage, and for each stage the index of its job and its row."""
    graphs, place_of = [], {}
    for number in cluster.jobs["is_open"].nonzero()[0]:
        job = cluster.jobs[number]
        own = range(job["first_stage"], job["last_stage"])
        stages = [at for at in own if cluster.stages[at]["unfinished"]]
        x, children = np.zeros((len(stages), features.OF_A_STAGE), np.float32), []
        for row, at in enumerate(stages):
            features.describe_job(cluster, number, x[row])
            features.describe_stage(cluster, at, x[row])
            edges = slice(cluster.stages[at]["first_child"], cluster.stages[at]["last_child"])
            children.append([stages.index(child) for child in cluster.children[edges]])
            place_of[at] = len(graphs), row
        graphs.append(JobGraph(jnp.array(x), children))
    return graphs, place_of

"""Does Kubernetes' own scheduler, given an exported file, place pods as the simulator would?

`python -m benchmarks.kubernetes` needs etcd, kube-apiserver and kube-scheduler on PATH. It starts
them on loopback, with nodes that exist only as records.
"""

import json
import secrets
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path

import httpx
import numpy as np

from server_sim.labs.scoring import samples
from server_sim.labs.scoring.kubernetes.configuration import configuration
from server_sim.labs.scoring.kubernetes.readers import read_inventory
from server_sim.labs.scoring.simulation import scheduler, scores
from server_sim.traces import ReadOptions
from tests.support.server import wait_until
from tests.support.services import free_port

WEIGHTS = [
    scores.KUBERNETES,
    (0, 5, 0, 1, 4, 0, 0, 0),
    (0, 0, 7, 0, 2, 0, 0, 0),
    (0, 0, 0, 1, 0, 0, 0, 0),
]
PODS = 60


@contextmanager
def running(folder, *command):
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def control_plane(weights):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, token, port = Path(name), secrets.token_hex(), free_port()
        store, peer = (f"http://127.0.0.1:{free_port()}" for _each in range(2))
        url = f"https://127.0.0.1:{port}"
        subprocess.run(["openssl", "genrsa", "-out", "key", "2048"], cwd=folder, check=True)
        (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        access = {
            "clusters": [
                {"name": "own", "cluster": {"server": url, "insecure-skip-tls-verify": True}}
            ],
            "users": [{"name": "own", "user": {"token": token}}],
            "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own"}}],
            "current-context": "own",
        }
        (folder / "access").write_text(json.dumps(access))
        (folder / "given").write_text(
            configuration(weights).replace("/etc/kubernetes/scheduler.conf", "access")
        )
        etcd = f"""etcd --listen-client-urls={store} --advertise-client-urls={store}
            --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
            --initial-cluster=default={peer}"""
        server = f"""kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1
            --advertise-address=127.0.0.1 --secure-port={port} --endpoint-reconciler-type=none
            --cert-dir=. --token-auth-file=tokens --service-account-issuer={url}
            --service-account-key-file=key --service-account-signing-key-file=key
            --disable-admission-plugins=ServiceAccount,TaintNodesByCondition"""
        stack.enter_context(running(folder, *etcd.split()))
        stack.enter_context(running(folder, *server.split()))
        headers = {"Authorization": f"Bearer {token}"}
        api = stack.enter_context(
            httpx.Client(base_url=f"{url}/api/v1", headers=headers, verify=False, trust_env=False)
        )

        def is_up():
            with suppress(httpx.TransportError):
                return api.get("/namespaces/default").is_success

        wait_until(is_up)
        yield (
            api,
            lambda: stack.enter_context(
                running(folder, "kube-scheduler", "--config=given", "--secure-port=0")
            ),
            folder,
        )


def placed_by_kubernetes(weights, nodes, pods):
    """The nodes as it then lists them, and each pod's."""
    with control_plane(weights) as (api, start_the_scheduler, _folder):
        for node in nodes:
            node["status"]["capacity"] = node["status"]["allocatable"]
            api.post("/nodes", json=node).raise_for_status()
        start_the_scheduler()
        places = []
        for pod in pods:
            [container] = pod["spec"]["containers"]
            container["name"], container["resources"]["limits"] = (
                "main",
                container["resources"]["requests"],
            )
            api.post("/namespaces/default/pods", json=pod).raise_for_status()
            path = f"/namespaces/default/pods/{pod['metadata']['name']}"
            wait_until(lambda path=path: api.get(path).json()["status"].get("conditions"))
            places.append(api.get(path).json()["spec"].get("nodeName"))
        return api.get("/nodes").json(), api.get("/namespaces/default/pods").json(), places


def agreement(weights):
    """A place agrees if it is the simulator's with some way of breaking ties."""
    items = json.loads(samples.cluster_file())["items"]
    nodes, pods = ([each for each in items if each["kind"] == kind] for kind in ("Node", "Pod"))
    listed_nodes, listed_pods, places = placed_by_kubernetes(weights, nodes, pods[:PODS])
    listed_pods["items"].sort(key=lambda pod: int(pod["metadata"]["name"].rpartition("-")[2]))
    inventory = read_inventory(
        *(BytesIO(json.dumps(each).encode()) for each in (listed_nodes, listed_pods)), ReadOptions()
    )
    everything = np.arange(len(inventory.nodes)), np.arange(PODS)
    s, names = inventory.scenario_of(*everything, 60), [node.name for node in inventory.nodes]
    cluster = scheduler.Cluster(
        np.zeros_like(s.nodes), np.where(s.cached, 0, np.inf), np.array(weights)
    )
    agreed = chances = 0
    for function, place in zip(s.functions, places, strict=True):
        best = {
            scheduler.best_node(s, cluster, function, 0, tie_break)
            for tie_break in range(len(names))
        }
        agreed += (names.index(place) if place else -1) in best
        chances += len(best) / len(names)
        for key in ("cpu", "memory", "gpu") if place else ():
            cluster.requested[names.index(place)][key] += function[key]
    return f"{agreed} of {PODS} agree, where {chances:.0f} would by chance"


if __name__ == "__main__":
    for own in WEIGHTS:
        print(own[: scores.EDGE], agreement(own))

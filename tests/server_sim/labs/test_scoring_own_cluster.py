import json
import math
from io import BytesIO

import numpy as np
import pytest
import yaml

from server_sim import InputError
from server_sim.labs.outcome import seeded_rng
from server_sim.labs.scoring import Tuning, samples, tune
from server_sim.labs.scoring.kubernetes.configuration import configuration
from server_sim.labs.scoring.kubernetes.quantities import quantity
from server_sim.labs.scoring.kubernetes.readers import read_inventory
from server_sim.labs.scoring.simulation import jit_loops, scores
from server_sim.traces import ReadOptions
from tests.support.logs import PUBLIC_LOGS, needs_public_logs


def read(nodes, pods=None):
    def file(given):
        text = given if isinstance(given, str) else json.dumps({"items": given})
        return BytesIO(text.encode("utf-16"))

    return read_inventory(file(nodes), pods and file(pods), ReadOptions())


def node(name, labels=(), **spec):
    status = {"allocatable": {"cpu": "4", "memory": "8Gi"}}
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": dict(labels)},
        "spec": spec,
        "status": status,
    }


def asking(cpu, memory="1Gi", **more):
    return {"resources": {"requests": {"cpu": cpu, "memory": memory}}, **more}


def pod(*containers, owner="Job", **spec):
    return {
        "kind": "Pod",
        "metadata": {"ownerReferences": [{"kind": owner}]},
        "spec": {"containers": containers, **spec},
    }


def test_quantities_are_read_as_kubernetes_does():
    texts = {
        "500m": 0.5,
        "2Gi": 2**31,
        "129M": 129e6,
        "129e6": 129e6,
        "1.5": 1.5,
        "1E": 1e18,
        "4k": 4000,
    }
    assert {text: quantity(text) for text in texts} == pytest.approx(texts)
    assert all(math.isnan(quantity(text)) for text in ("", "2GB", "-1", "1e999", "nan"))


def test_a_pod_asks_for_its_containers_its_sidecars_or_its_largest_init_container():
    sidecar = asking("250m", restartPolicy="Always")
    pods = [
        pod(asking("500m"), asking(1, "2Gi")),
        pod(asking("500m"), initContainers=[sidecar, asking(2, "1Mi")], overhead={"cpu": "10m"}),
        pod({"resources": {"limits": {"cpu": 2}}}),
        pod(asking(1), owner="DaemonSet", nodeName="a"),
    ]
    found = read([node("a"), node("b", unschedulable=True), *pods])
    assert [each.amounts for each in found.pods] == [
        [1500, 3072, 0],
        [2260, 2048, 0],
        [2000, 0, 0],
    ]
    assert ([each.amounts for each in found.nodes], len(found.notes)) == ([[3000, 7168, 0]], 2)


def test_selectors_and_taints_decide_where_a_pod_may_run():
    nodes = [node("a", {"disk": "ssd"}), node("b", taints=[{"key": "gpu", "effect": "NoSchedule"}])]
    pods = [
        pod(asking(1), **spec)
        for spec in (
            {},
            {"tolerations": [{"operator": "Exists"}]},
            {"nodeSelector": {"disk": "hdd"}},
        )
    ]
    found = read(nodes, pods)
    assert [[each.allows(own.rule) for each in found.nodes] for own in found.pods] == [
        [True, False],
        [True, True],
        [False, False],
    ]
    assert len(found.scenario(0, 60, seeded_rng("test", 0)).requests) == 2


def test_a_pod_waits_for_room_and_is_lost_when_its_patience_ends():
    found = read(
        "cpu,memory\n4,8Gi",
        "cpu,memory,created,duration\n3,1Gi,0,30\n3,1Gi,5,500\n2,1Gi,6,1\n1,1Gi,7,1",
    )
    served = jit_loops.simulate(
        found.scenario(0, 60, seeded_rng("test", 0)), np.array(scores.KUBERNETES)
    )[0]
    assert (served["node"].tolist(), served["waiting"].round().tolist()) == (
        [0, 0, -1, 0],
        [1, 27, 0, 1],
    )


@pytest.mark.parametrize(
    "table",
    [
        "sn,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1500,2048,1,500",
        "Pods\n\nName;CPU;Memory (GB);GPUs\na;1,5;2;0,5",
        "NAME   CPU     MEMORY   GPU\na      1500m   2Gi      500m",
        "cores,memory,gpu\n1.5,2147483648,0.5",
    ],
)
def test_a_table_of_pods_reads_alike_however_it_is_written(table):
    assert read("cpu,memory,gpu\n4,8Gi,1", table).pods[0].amounts == [1500, 2048, 500]


@pytest.mark.parametrize(
    ("nodes", "pods", "message"),
    [
        ("cpu,memory\n4,8", None, "input: line 2: “8” has no unit"),
        ("cpu,memory\n4,8Gi", None, "input: has no pods"),
        ("cpu,memory\n4,8Gi", "cpu,memory\n500,1Gi", "no pod fits on any node"),
        ("cpu,memory\n4,8Gi", "cpu,memory\nmany,1Gi", "pods: has no row that can be used"),
        ("cpu,memory,duration\n4,8Gi,3", None, "looks like pods"),
        ([pod(asking(1))], None, "has no nodes"),
        ([node("a")], [pod(asking("2 cores"))], r"pods.items\[0\].*cpu: “2 cores” is no quantity"),
    ],
)
def test_a_fault_is_named(nodes, pods, message):
    with pytest.raises(InputError, match=message):
        read(nodes, pods)


@needs_public_logs
def test_the_openb_trace_is_read_whole_and_its_cluster_is_shrunk():
    nodes, pods = (next(PUBLIC_LOGS.glob(f"openb_{name}*")).read_text() for name in ("node", "pod"))
    found = read(nodes, pods)
    assert (len(found.nodes), len(found.pods), found.pods[1].amounts) == (
        1523,
        8152,
        [6000, 12288, 460],
    )
    assert len(found.scenario(0.9, 60, seeded_rng("test", 0)).nodes) == round(
        1523 * found.peak_load / 0.9
    )


def test_the_file_has_the_weights_that_were_measured_and_their_gain():
    found = tune(Tuning(trials=4), input=BytesIO(samples.cluster_file()))
    [profile] = yaml.safe_load(found.configuration())["profiles"]
    enabled = [each["weight"] for each in profile["plugins"]["score"]["enabled"]]
    assert enabled == [own for own in found.weights if own]
    assert f"{100 * (found.row('tuned', 'fresh')['over_fixed'] - 1):+.1f}%" in found.configuration()


def test_a_weight_of_nothing_disables_its_plugin():
    [profile] = yaml.safe_load(configuration((0, 3, 0, 0, 1, 0, 0, 0)))["profiles"]
    assert profile["plugins"]["score"]["disabled"] == [{"name": "NodeResourcesBalancedAllocation"}]
    assert profile["pluginConfig"][0]["args"]["scoringStrategy"]["type"] == "MostAllocated"


def test_with_no_images_to_go_by_their_weight_stays_at_its_default():
    nodes = b"cpu,memory\n" + b"4,8Gi\n" * 4
    pods = b"cpu,memory\n" + b"1,1Gi\n" * 4 + b"4,1Gi\n" * 3
    found = tune(Tuning(load=0), input=BytesIO(nodes), pods=BytesIO(pods))
    assert (found.weights[scores.IMAGE], found.weights[scores.LEAST]) == (1, 0)
    assert [row["lost"] for row in found.results] == pytest.approx([3 / 7, 0])


def test_a_null_is_absent_and_other_kinds_of_object_are_counted():
    found = read([node("a", taints=None), pod(asking(1)) | {"kind": "pod"}, {"kind": "Service"}])
    assert (len(found.pods), str(found.notes[0])[-5:]) == (1, "s: 1.")


def test_a_sample_has_each_pool_and_is_as_full_as_asked_where_pods_may_run():
    closed = [{"key": "closed", "effect": "NoSchedule"}]
    nodes = [node("a")] * 40 + [node("b", taints=closed)] * 40 + [node("c", {"for": "db"})] * 2
    found = read(nodes, [pod(asking(1))] * 40 + [pod(asking("10m"), nodeSelector={"for": "db"})])
    for seed in range(10):
        kept = found.sample(0.9, seeded_rng("test", seed))
        assert {found.nodes[at].name for at in kept} == {"a", "c"}
        assert found.load_on(kept) == pytest.approx(0.9, abs=0.08)


def test_pods_that_ask_for_nothing_still_take_a_place():
    assert read([node("a")] * 2, [pod({})] * 110).peak_load == 0.5


def test_a_count_repeats_its_row_and_a_pods_model_is_no_gpu():
    found = read("cpu,memory,count\n4,8Gi,3", "cpu,memory,model,replicas\n1,1Gi,bert,5")
    assert (len(found.nodes), len(found.pods), found.peak_load) == (3, 5, 5 / 12)


def test_weights_that_are_not_clearly_better_are_not_saved():
    found = tune(input=BytesIO(b"cpu,memory\n4,8Gi"), pods=BytesIO(b"cpu,memory\n1,1Gi"))
    found.weights = (0, 9, 0, 0, 1, 0, 0, 0)
    assert found.configuration().endswith(configuration(scores.KUBERNETES))


def test_two_dumps_in_yaml_are_read_from_one_file_with_or_without_a_line_between():
    dumps = [
        yaml.safe_dump({"apiVersion": "v1", "items": [each], "kind": "List"})
        for each in (node("a"), pod(asking("1")))
    ]
    for between in ("", "---\n"):
        found = read(between.join(dumps))
        assert (len(found.nodes), len(found.pods)) == (1, 1)


def test_kubectls_columns_are_summed_over_containers_and_may_be_in_millibytes():
    table = "NAME  CPU  MEMORY\np  500m,500m  1Gi,512Mi\nq  2,1  1288490188800m\nr  <none>  <none>"
    pods = read([node("a")], table).pods
    assert np.round([each.amounts[:2] for each in pods]).tolist() == [
        [1000, 1536],
        [3000, 1229],
        [0, 0],
    ]


def test_a_pod_that_asks_for_a_device_goes_only_to_a_node_that_offers_it():
    (with_it := node("a"))["status"]["allocatable"]["example.com/fpga"] = "1"
    found = read([with_it, node("b"), pod({"resources": {"limits": {"example.com/fpga": "1"}}})])
    assert [each.allows(found.pods[0].rule) for each in found.nodes] == [True, False]
    assert "device other than a GPU: 1" in str(found.notes[0])


def test_the_scheduler_is_told_where_its_kubeconfig_is():
    exported = yaml.safe_load(configuration(scores.KUBERNETES))
    assert exported["clientConnection"] == {"kubeconfig": "/etc/kubernetes/scheduler.conf"}


def test_a_decimal_comma_in_a_table_of_ones_own_is_no_list_of_containers():
    assert read([node("a")], "name cpu memory\np 1,5 2Gi").pods[0].amounts[0] == 1500

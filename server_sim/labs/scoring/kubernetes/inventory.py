"""Someone's own nodes and pods, and the scenarios that are drawn from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from server_sim.engine.arrays import Flags, Floats, Indices
from server_sim.errors import InputError
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.labs.scoring.simulation.generator import PODS_ON_A_NODE, PULLS_IN_THE_CLOUD
from server_sim.labs.scoring.simulation.scenario import FUNCTION, NODE, REQUEST, Scenario

MAX_NODES, MAX_PODS, MAX_RULES = 5000, 50_000, 1000
# Above so many pairs of a node and a pod, a trial takes a sample of both.
MAX_PAIRS, MIN_NODES = 2_000_000, 8
MAX_AMOUNT = 10**12
SECONDS_TO_START = 1.0
RESOURCES = ("cpu", "memory", "gpu")


class Taint(NamedTuple):
    """As a toleration, it has None for what may be anything."""

    key: str | None
    value: str | None
    effect: str | None


class Rule(NamedTuple):
    """Where a pod may run. The `selector` has the values that each of some labels may have."""

    selector: tuple[tuple[str, tuple[str, ...]], ...] = ()
    tolerations: tuple[Taint, ...] = ()


@dataclass
class Node:
    """`amounts` are thousandths of cores, MiB and thousandths of GPUs. `images` have their MiB."""

    name: str
    amounts: Sequence[float]
    pods: float = PODS_ON_A_NODE
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: Sequence[Taint] = ()
    images: Mapping[str, float] = field(default_factory=dict)

    def allows(self, rule: Rule) -> bool:
        def is_tolerated(taint: Taint) -> bool:
            return any(
                all(own in (None, its) for own, its in zip(each, taint, strict=True))
                for each in rule.tolerations
            )

        is_selected = all(self.labels.get(key) in values for key, values in rule.selector)
        return is_selected and all(map(is_tolerated, self.taints))


class Pod(NamedTuple):
    amounts: Sequence[float]
    created: float
    seconds: float = math.inf
    rule: Rule = Rule()
    images: tuple[str, ...] = ()


@dataclass(eq=False)
class Inventory:
    nodes: list[Node] = field(default_factory=list)
    pods: list[Pod] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)

    def check(self) -> None:
        """Call it once all is read. It leaves out the pods that no node could ever take."""
        if len(self.nodes) > MAX_NODES or len(self.pods) > MAX_PODS or len(self._rules) > MAX_RULES:
            cause = _(
                "has more than %(nodes)s nodes, %(pods)s pods or %(rules)s different selectors",
                nodes=numeral(MAX_NODES),
                pods=numeral(MAX_PODS),
                rules=numeral(MAX_RULES),
            )
            raise InputError.because(cause, "input")
        can_run = self._can_run(np.arange(len(self.nodes)))
        if not can_run.any():
            raise InputError.because(_("no pod fits on any node; check the units"), "input")
        if count := int((~can_run).sum()):
            self.notes.append(
                _("Pods that fit on no node are left out: %(count)s.", count=numeral(count))
            )
        listed = {name for node in self.nodes for name in node.images}
        if count := sum(not listed.issuperset(pod.images) for pod in self.pods):
            note = _(
                "Pods with an image that no node lists by that very name, and so with no pull or "
                "locality: %(count)s.",
                count=numeral(count),
            )
            self.notes.append(note)

    @cached_property
    def peak_load(self) -> float:
        return self.load_on(np.arange(len(self.nodes)))

    def load_on(self, kept: Indices) -> float:
        """The most that is asked for at once, as a share of what the pods may use.

        It is of the scarcest resource, a node's places for pods among them, in the fullest pool.
        """
        can_run, allowed = self._can_run(kept), self._allowed[:, kept]
        (created, seconds), rules = self._times[can_run].T, np.tile(self._rule_of[can_run], 2)
        asked = np.column_stack([self._asked[can_run], np.ones(len(created))])
        offered = np.column_stack([self._offered[kept], [self.nodes[at].pods for at in kept]])
        order = np.argsort(np.concatenate([created + seconds, created]), kind="stable")
        changes, rules, load = np.concatenate([-asked, asked])[order], rules[order], 0.0
        for pool in np.unique(allowed, axis=0):
            is_confined = np.asarray(~allowed[:, ~pool].any(axis=1))
            peaks = changes[is_confined[rules]].cumsum(axis=0).max(axis=0, initial=0)
            load = max(load, (peaks / np.maximum(offered[pool].sum(axis=0), 1)).max())
        return float(load)

    def sample(self, load: float, rng: np.random.Generator) -> Indices:
        """Nodes that the peak fills to about `load`, or all if they are as full.

        It has some of each pool, taken evenly in order of size, so that it keeps the cluster's mix.
        """
        is_usable = np.asarray(self._allowed.any(axis=0))
        share = min(1.0, max(self.peak_load / load, MIN_NODES / is_usable.sum())) if load else 1
        pools = self._pool_of
        by_size, kept = np.lexsort([rng.random(len(self.nodes)), *self._offered.T]), []
        for pool in np.unique(pools[is_usable]):
            own = by_size[pools[by_size] == pool]
            count = max(round(share * len(own)), 1)
            kept.append(own[((np.arange(count) + rng.random()) * len(own) / count).astype(int)])
        return rng.permutation(np.concatenate(kept))

    def thinning(self, nodes: int) -> float:
        """The share of so many nodes, and of the pods, that a trial takes."""
        return float(min(1.0, (MAX_PAIRS / nodes / len(self.pods)) ** 0.5))

    def scenario(self, load: float, patience: float, rng: np.random.Generator) -> Scenario:
        kept = self.sample(load, rng)
        thinned = self.thinning(len(kept))
        kept = kept[: round(thinned * len(kept))]
        if not (can_run := self._can_run(kept)).any():
            cause = _("no pod fits on a sample of the nodes; set the load to 0")
            raise InputError.because(cause, "input")
        chosen = rng.permutation(can_run.nonzero()[0])
        return self.scenario_of(kept, chosen[: round(thinned * len(chosen))], patience)

    def scenario_of(self, kept: Indices, chosen: Indices, patience: float) -> Scenario:
        chosen = chosen[np.argsort(self._times[chosen, 0], kind="stable")]
        nodes, functions, requests = (
            np.zeros(len(kept), NODE),
            np.zeros(len(chosen), FUNCTION),
            np.zeros(len(chosen), REQUEST),
        )
        for at, name in enumerate(RESOURCES):
            nodes[name], functions[name] = self._offered[kept, at], self._asked[chosen, at]
        own, pods = [self.nodes[at] for at in kept], [self.pods[at] for at in chosen]
        nodes["pods"] = [min(node.pods, MAX_PODS) for node in own]
        nodes["slowness"], nodes["gpu_slowness"], nodes["pull_speed"] = 1, 1, PULLS_IN_THE_CLOUD
        images = {each: at for at, each in enumerate(dict.fromkeys(pod.images for pod in pods))}
        functions["image"] = [images[pod.images] for pod in pods]
        functions["containers"] = [max(len(pod.images), 1) for pod in pods]
        functions["needs_gpu"], functions["rule"], functions["start"] = (
            functions["gpu"] > 0,
            self._rule_of[chosen],
            SECONDS_TO_START,
        )
        requests["function"] = np.arange(len(chosen))
        requests["time"], requests["work"] = self._times[chosen].T
        sizes = {name: size for node in self.nodes for name, size in node.images.items()}
        # An image that no node lists is taken to need no pull.
        known = [{name for name in each if name in sizes} for each in images]
        return Scenario(
            nodes,
            functions,
            requests,
            np.array([sum(sizes[name] for name in each) for each in known], float),
            np.array([[each <= node.images.keys() for each in known] for node in own]),
            np.ascontiguousarray(self._allowed[:, kept]),
            np.ones((1, 1)),
            keep_warm=0.0,
            patience=float(patience),
            contention=0.0,
            is_run_counted=False,
        )

    def _can_run(self, kept: Indices) -> Flags:
        kinds, kind_of = self._kinds_of_pod
        offered, allowed = self._offered[kept], self._allowed[:, kept]
        fits = [(allowed[rule] & (offered >= asked).all(axis=1)).any() for rule, *asked in kinds]
        return np.asarray(np.array(fits)[kind_of.ravel()])

    @cached_property
    def _kinds_of_pod(self) -> tuple[Indices, Indices]:
        """Each different rule with its requests, and which of them each pod has."""
        return np.unique(np.column_stack([self._rule_of, self._asked]), axis=0, return_inverse=True)

    @cached_property
    def _pool_of(self) -> Indices:
        """Nodes that allow the same pods are a pool."""
        return np.unique(self._allowed, axis=1, return_inverse=True)[1].ravel()

    @cached_property
    def _offered(self) -> Indices:
        return _whole([node.amounts for node in self.nodes], np.floor, least=(1, 1, 0))

    @cached_property
    def _asked(self) -> Indices:
        return _whole([pod.amounts for pod in self.pods], np.ceil, least=(0, 0, 0))

    @cached_property
    def _times(self) -> Floats:
        times = np.array(
            [(pod.created, max(pod.seconds, SECONDS_TO_START)) for pod in self.pods], float
        )
        return np.asarray(times - (times[:, 0].min(), 0))

    @cached_property
    def _rules(self) -> dict[Rule, int]:
        return {rule: at for at, rule in enumerate(dict.fromkeys(pod.rule for pod in self.pods))}

    @cached_property
    def _rule_of(self) -> Indices:
        return np.array([self._rules[pod.rule] for pod in self.pods])

    @cached_property
    def _allowed(self) -> Flags:
        return np.array([[node.allows(rule) for node in self.nodes] for rule in self._rules])


def _whole(amounts: list[Sequence[float]], rounding: np.ufunc, least: Sequence[int]) -> Indices:
    return np.asarray(rounding(np.round(np.clip(amounts, least, MAX_AMOUNT), 6)), np.int64)

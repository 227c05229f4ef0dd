"""What `kubectl get nodes,pods -A -o json` prints."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError, Problem
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.labs.scoring.kubernetes.inventory import Inventory, Node, Pod, Rule, Taint
from server_sim.labs.scoring.kubernetes.quantities import MIB, quantity
from server_sim.labs.scoring.simulation.generator import PODS_ON_A_NODE
from server_sim.schema.messages import problems_in

# A node that offers a device gets a label of that name, with this value.
_OFFERED = "(offered)"


def _amount(given: object) -> float:
    if math.isnan(found := quantity(str(given))):
        raise InputError.because(
            _("“%(text)s” is no quantity such as 500m or 2Gi", text=str(given)[:40])
        )
    return found


_Amounts = dict[str, Annotated[float, BeforeValidator(_amount)]]
_Moment = Annotated[datetime, AfterValidator(lambda own: own.replace(tzinfo=own.tzinfo or UTC))]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return (
            {k: own for k, own in given.items() if own is not None}
            if isinstance(given, dict)
            else given
        )


class _Kind(_Part):
    kind: str = ""


class _Metadata(_Part):
    name: str = ""
    creation_timestamp: _Moment | None = None
    labels: dict[str, str] = {}
    owner_references: list[_Kind] = []


class _Resources(_Part):
    requests: _Amounts = {}
    limits: _Amounts = {}


class _Container(_Part):
    image: str = ""
    resources: _Resources = _Resources()
    restart_policy: str = ""


class _Taint(_Part):
    key: str = ""
    value: str = ""
    effect: str = ""
    operator: str = "Equal"


class _Spec(_Part):
    node_name: str = ""
    containers: list[_Container] = []
    init_containers: list[_Container] = []
    overhead: _Amounts = {}
    resources: _Resources = _Resources()
    node_selector: dict[str, str] = {}
    tolerations: list[_Taint] = []
    affinity: Any = None
    topology_spread_constraints: Any = None
    taints: list[_Taint] = []
    unschedulable: bool = False


class _Image(_Part):
    names: list[str] = []
    size_bytes: Annotated[float, Field(ge=0, le=1e13)] = 0


class _End(_Part):
    finished_at: _Moment | None = None


class _State(_Part):
    terminated: _End = _End()


class _ContainerStatus(_Part):
    state: _State = _State()


class _Status(_Part):
    allocatable: _Amounts = {}
    capacity: _Amounts = {}
    images: list[_Image] = []
    phase: str = ""
    start_time: _Moment | None = None
    container_statuses: list[_ContainerStatus] = []


class _Object(_Kind):
    metadata: _Metadata = _Metadata()
    spec: _Spec = _Spec()
    status: _Status = _Status()


def add_objects(inventory: Inventory, documents: Sequence[object], kinds: Sequence[str]) -> None:
    """Those of the `kinds` Node and Pod. The nodes come first, since some pods belong to one."""
    found: dict[str, list[_Object]] = {kind: [] for kind in kinds}
    others = 0
    for at, (item, usual) in enumerate(_items(documents)):
        kind = str(item.get("kind", usual)).strip().title() if isinstance(item, dict) else ""
        others += kind not in ("Node", "Pod")
        if kind in found:
            try:
                found[kind].append(_Object.model_validate(item))
            except ValidationError as error:
                raise InputError(
                    [Problem(p.cause, ("items", at, *p.place)) for p in problems_in(error)]
                ) from None
    if others:
        inventory.notes.append(
            _("Objects that are neither nodes nor pods: %(count)s.", count=numeral(others))
        )
    _add_nodes(inventory, found.get("Node", []))
    _add_pods(inventory, found.get("Pod", []))


def _items(documents: Sequence[object]) -> Iterator[tuple[Any, str]]:
    """Each with the kind that its list is of."""
    for document in documents:
        whole = document if isinstance(document, dict) else {"items": document}
        items, usual = whole.get("items", [whole]), str(whole.get("kind")).removesuffix("List")
        yield from ((item, usual) for item in (items if isinstance(items, list) else []))


def _add_nodes(inventory: Inventory, given: Sequence[_Object]) -> None:
    before = len(inventory.nodes)
    for each in given:
        offered = each.status.allocatable or each.status.capacity
        if not each.spec.unschedulable and offered.get("cpu") and offered.get("memory"):
            taints = [
                Taint(own.key, own.value, own.effect)
                for own in each.spec.taints
                if own.effect != "PreferNoSchedule"
            ]
            images = {
                name: own.size_bytes / MIB for own in each.status.images for name in own.names
            }
            slots = offered.get("pods", PODS_ON_A_NODE)
            inventory.nodes.append(
                Node(
                    each.metadata.name,
                    _in_our_units(offered).tolist(),
                    slots,
                    each.metadata.labels | dict.fromkeys(_devices(offered), _OFFERED),
                    taints,
                    images,
                )
            )
    if count := len(given) - (len(inventory.nodes) - before):
        inventory.notes.append(
            _(
                "Nodes that are cordoned or offer nothing are left out: %(count)s.",
                count=numeral(count),
            )
        )


def _add_pods(inventory: Inventory, given: Sequence[_Object]) -> None:
    nodes, counts = {node.name: node for node in inventory.nodes}, Counter[str]()
    moments = [each.metadata.creation_timestamp for each in given]
    latest = max((each.timestamp() for each in moments if each), default=0)
    for at, (each, moment) in enumerate(zip(given, moments, strict=True)):
        spec, has_ended = each.spec, each.status.phase in ("Succeeded", "Failed")
        if any(owner.kind in ("DaemonSet", "Node") for owner in each.metadata.owner_references):
            counts["bound"] += 1
            if not has_ended and (node := nodes.get(spec.node_name)):
                node.amounts, node.pods = (
                    (node.amounts - _requested(spec)).tolist(),
                    node.pods - 1,
                )
            continue
        counts["affinity"] += bool(spec.affinity or spec.topology_spread_constraints)
        tolerations = (
            Taint(
                own.key or None, None if own.operator == "Exists" else own.value, own.effect or None
            )
            for own in spec.tolerations
        )
        asked = (own.resources for own in (*spec.containers, *spec.init_containers))
        devices = {name for own in asked for name in _devices(own.limits | own.requests)}
        counts["mig"] += any(map(_is_a_slice, devices))
        counts["devices"] += not all(map(_is_a_slice, devices))
        selector = spec.node_selector | dict.fromkeys(devices, _OFFERED)
        rule = Rule(
            tuple((key, (value,)) for key, value in sorted(selector.items())),
            tuple(tolerations),
        )
        images = tuple(
            own.image if ":" in own.image.rpartition("/")[2] else f"{own.image}:latest"
            for own in spec.containers
            if own.image
        )
        created = moment.timestamp() if moment else latest + at
        inventory.pods.append(
            Pod(
                _requested(spec).tolist(),
                created,
                _seconds(each.status) if has_ended else math.inf,
                rule,
                images,
            )
        )
    notes = {
        "bound": _(
            "Pods that belong to a node, such as a DaemonSet’s, only take up room there: "
            "%(count)s.",
            count=numeral(counts["bound"]),
        ),
        "affinity": _(
            "Pods whose affinity or spread is not simulated: %(count)s.",
            count=numeral(counts["affinity"]),
        ),
        "mig": _(
            "Pods that ask for a MIG slice: %(count)s. They go only to nodes that offer it, and "
            "each slice counts as one GPU there.",
            count=numeral(counts["mig"]),
        ),
        "devices": _(
            "Pods that ask for a device other than a GPU: %(count)s. They go only to nodes that "
            "offer it, but how many it has is not counted.",
            count=numeral(counts["devices"]),
        ),
    }
    inventory.notes += [note for key, note in notes.items() if counts[key]]


def _requested(spec: _Spec) -> Floats:
    """Init containers run one at a time, but those that restart stay on beside the others."""

    def of(container: _Container) -> Floats:
        return _in_our_units({**container.resources.limits, **container.resources.requests})

    staying, most = np.zeros(3), np.zeros(3)
    for container in spec.init_containers:
        most = np.maximum(most, staying + of(container))
        staying += of(container) * (container.restart_policy == "Always")
    total = np.maximum(most, sum(map(of, spec.containers), staying))
    # What the pod as a whole requests comes first. Its limit counts if nothing else is stated.
    requests, limits = map(_in_our_units, (spec.resources.requests, spec.resources.limits))
    stated = np.where(requests > 0, requests, np.where(total > 0, total, limits))
    return np.asarray(stated + _in_our_units(spec.overhead))


def _devices(amounts: Mapping[str, float]) -> list[str]:
    """The extended resources, other than whole GPUs."""
    return [name for name, own in amounts.items() if own and "/" in name and name[-4:] != "/gpu"]


def _is_a_slice(name: str) -> bool:
    return name.startswith("nvidia.com/mig-")


def _in_our_units(amounts: Mapping[str, float]) -> Floats:
    gpus = sum(own for name, own in amounts.items() if name.endswith("/gpu") or _is_a_slice(name))
    return np.array([1000 * amounts.get("cpu", 0), amounts.get("memory", 0) / MIB, 1000 * gpus])


def _seconds(status: _Status) -> float:
    ends = [end for each in status.container_statuses if (end := each.state.terminated.finished_at)]
    return (max(ends) - status.start_time).total_seconds() if ends and status.start_time else 0

"""Boosted trees as plain arrays. Growing them takes LightGBM, and asking them only NumPy."""

import sys
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from server_sim.engine.arrays import Floats
from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import Schema

Loss = Literal["quantile", "l2", "l1", "huber"]

TREES, LEAVES, LEARNING_RATE, MIN_IN_A_LEAF = 100, 16, 0.1, 50
MAX_NODES, DEEPEST = 100_000, 12
LEAF = -1
TIE_BREAK = 1e-4

_Places = Annotated[list[Annotated[int, Field(ge=LEAF, le=MAX_NODES)]], Field(max_length=MAX_NODES)]


class Forest(Schema):
    """A node goes on to the next if its `feature` is at most its `value`, and else to `above`.

    A leaf has the feature -1. The forest's answer is the sum of the leaves' values.
    """

    roots: Annotated[_Places, Field(max_length=1000)] = []
    feature: _Places = []
    value: list[FiniteFloat] = []
    above: _Places = []

    @model_validator(mode="after")
    def _leads_nowhere_else(self) -> Self:
        count = len(self.feature)
        is_whole = count == len(self.value) == len(self.above) and self.feature[-1:] in ([], [LEAF])
        if not (is_whole and all(0 <= at < count for at in (*self.roots, *self.above))):
            raise InputError.because(_("is damaged"))
        return self

    def __call__(self, features: Floats) -> Floats:
        feature, value, above = self._arrays
        total = np.zeros(len(features))
        for root in self.roots:
            node, rows = np.full(len(features), root), np.arange(len(features))
            for _depth in range(DEEPEST):
                if not len(rows := rows[feature[node[rows]] != LEAF]):
                    break
                at = node[rows]
                node[rows] = np.where(features[rows, feature[at]] <= value[at], at + 1, above[at])
            total += value[node]
        return total

    @cached_property
    def _arrays(self) -> tuple[Any, Any, Any]:
        return np.array(self.feature, np.intp), np.array(self.value), np.array(self.above, np.intp)


def _lightgbm() -> Any:
    """Its wheels leave out a system library, which a new Mac lacks."""
    try:
        import lightgbm
    except OSError:
        remedy = {
            "darwin": _("Install OpenMP with “brew install libomp”, and try again."),
            "win32": _("Install Microsoft’s Visual C++ Redistributable, and try again."),
        }.get(sys.platform, _("Install OpenMP, with “apt install libgomp1” on Debian or Ubuntu."))
        cause = _(
            "LightGBM, which trains this lab’s models, cannot load a system library. %(remedy)s",
            remedy=remedy,
        )
        raise InputError.because(cause) from None
    return lightgbm


def boosted(features: Floats, target: Floats, loss: Loss, alpha: float) -> Any:
    """`alpha` is the quantile, or where Huber's loss turns."""
    lightgbm = _lightgbm()
    settings = {
        "objective": loss,
        "alpha": alpha,
        "num_leaves": LEAVES,
        "max_depth": DEEPEST,
        "learning_rate": LEARNING_RATE,
        "min_data_in_leaf": MIN_IN_A_LEAF,
        "use_missing": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    # If the longest tasks tie, as at a time limit, none is above the quantile and no tree splits.
    untied = target + np.random.default_rng(0).normal(0, TIE_BREAK, len(target))
    return lightgbm.train(settings, lightgbm.Dataset(features, untied, params=settings), TREES)


def forest_of(booster: Any) -> Forest:
    roots, nodes = list[int](), list[list[Any]]()

    def add(node: dict[str, Any]) -> None:
        if "leaf_value" in node:
            nodes.append([LEAF, float(f"{node['leaf_value']:.6g}"), 0])
            return
        nodes.append(own := [node["split_feature"], node["threshold"], 0])
        add(node["left_child"])
        own[2] = len(nodes)
        add(node["right_child"])

    for tree in booster.dump_model()["tree_info"]:
        roots.append(len(nodes))
        add(tree["tree_structure"])
    feature, value, above = map(list, zip(*nodes, strict=True))
    return Forest(roots=roots, feature=feature, value=value, above=above)

"""The lab's outcomes in words, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from server_sim.i18n import Phrase, joined, numeral
from server_sim.i18n import phrase as _
from server_sim.labs.lab import Lab
from server_sim.labs.outcome import Curve, Outcome
from server_sim.labs.reporting import (
    FROM_AN_EARLIER_RELEASE,
    Chart,
    Method,
    ReferenceLine,
    Section,
    Words,
    amount,
    change_in,
    compared,
    give_or_take,
    methods_in,
    series_of,
    share,
    who_won,
)
from server_sim.labs.scoring import race
from server_sim.labs.scoring.evaluation import Evaluated
from server_sim.labs.scoring.kubernetes.configuration import FIRST_VERSION, LAST_VERSION
from server_sim.labs.scoring.learned_weights import LearnedWeight
from server_sim.labs.scoring.simulation import scores
from server_sim.labs.scoring.tuners import COLD
from server_sim.labs.scoring.tuning import SAMPLES_TO_CONFIRM, Tuned
from server_sim.traces import FILE_NAMES

CONFIGURATION = "scheduler.yaml"
METHODS = {
    "sac": Method(_("SAC"), "LA"),
    "recurrent_ppo": Method(_("Recurrent PPO"), "series-0"),
    "bayesian": Method(_("Gaussian process"), "B"),
    "tpe": Method(_("TPE"), "series-3"),
    "random": Method(_("Random search")),
    "warm_bayesian": Method(_("Gaussian process, warm"), "B", "dash"),
    "nudged_static": Method(_("Best single weights, nudged"), "A", "dash"),
    "sac_copied": Method(_("SAC’s trials from another cluster")),
    "untrained": Method(_("No training")),
    "best_static": Method(_("Best single weights"), "ink", "dot"),
    "fixed": Method(_("Default weights")),
    "kubernetes": Method(_("Kubernetes’ weights")),
    "ceiling": Method(_("A long search")),
    "tuned": Method(_("Tuned")),
    "absolute_reward": Method(_("Reward in seconds"), "A"),
    "no_stacking": Method(_("Only the last trial"), "B"),
    "detailed": Method(_("Detailed description"), "series-0"),
}
SETTINGS = {"seen": _("Seen families"), "unseen": _("Unseen families"), "own": _("Your cluster")}
FAMILIES = {
    "cloud": _("Cluster: cloud"),
    "cloudlets": _("Cluster: small edge servers"),
    "edge_gpu": _("Cluster: GPUs at the edge"),
    "boards": _("Cluster: single-board computers"),
    "hybrid": _("Cluster: cloud and edge"),
    "arm_cloud": _("Unseen cluster: Arm cloud"),
    "old_edge": _("Unseen cluster: old edge devices"),
    "factory": _("Unseen cluster: factory"),
    "inference": _("Workload: inference"),
    "speech": _("Workload: speech"),
    "pipeline": _("Workload: training pipeline"),
    "mixed": _("Workload: mixed"),
    "media": _("Unseen workload: media"),
    "telemetry": _("Unseen workload: telemetry"),
    "office": _("Unseen workload: office"),
}
# More lines would hide each other. The last is drawn on top.
_IN_THE_CHARTS = ("random", "bayesian", "warm_bayesian", "sac")
_OF_THE_DEFAULT = _("Time (%% of the default)")
# The scores whose learned weights are shown, with headings that fit a phone.
_SHOWN = {"image": _("Image"), "edge": _("Callers"), "data": _("Data"), "capability": _("GPU")}
SCORES = {
    "least": (_("Least allocated"), _("Prefers an empty node.")),
    "most": (_("Most allocated"), _("Prefers a full node.")),
    "ratio": (_("Requested to capacity"), _("Prefers one that is a good half full.")),
    "balanced": (_("Balanced allocation"), _("Fills cores and memory alike.")),
    "image": (_("Image locality"), _("Saves pulling the image.")),
    "edge": (_("Edge locality"), _("Near those who call.")),
    "data": (_("Data proximity"), _("Near the data that it reads.")),
    "capability": (_("Capability"), _("A free GPU, if it can use one.")),
}


def playground(lab: Lab) -> dict[str, object]:
    found = lab.shipped_outcome("evaluation")
    return {
        "scores": [
            {"key": key, "label": SCORES[key][0], "hint": SCORES[key][1]} for key in scores.NAMES
        ],
        "races": [
            series_of(found.curves_of(f"race_{at}"), METHODS.__getitem__)
            for at in range(len(race.RACES))
        ],
    }


def of_training(trained: Outcome) -> list[Section]:
    told = _(
        "Each agent tunes one new cluster after another, and its best round is kept. The baselines "
        "are tuned on the same families."
    )
    rows = [[METHODS[row["method"]].title, share(row["over_fixed"])] for row in trained.rows()]
    charts = [_learning([each], each.method) for each in trained.curves]
    headings: list[Words] = ["", _OF_THE_DEFAULT]
    learning = Section("learning", _("Learning"), [told], headings, rows, charts)
    if not trained.rows(method="warm_bayesian"):
        return [learning]
    verdict = _(
        "“%(method)s” did best on the clusters that the agents were chosen on, which flatters the "
        "agents. Evaluate the model for a fair test, with intervals.",
        method=METHODS[min(trained.rows(), key=lambda row: row["over_fixed"])["method"]].title,
    )
    return [who_won(verdict), learning]


def of_ablation(found: Outcome) -> list[Section]:
    told = _(
        "SAC is trained again with one idea left out. The table has each one’s time against the "
        "whole method’s, with 95%% intervals over the seeds. The last row shows what there was to "
        "lose."
    )
    rows, chart = _table(found, "over_sac", against="sac"), _learning(found.curves, "ablation")
    paragraphs = [told, *_unless_training_helps(found)]
    section = Section("ablation", _("Ablations"), paragraphs, _headings(found), rows, [chart])
    if not found.rows(method="untrained"):
        return [section]
    if found.row("sac", "seen")["over_sac_high"] is None:
        return [who_won(_("One seed cannot show who won. Run it with at least three.")), section]
    sentences = (
        compared(
            _("On seen families, the time with “%(change)s”", change=METHODS[row["method"]].title),
            METHODS["sac"].title,
            row,
            "over_sac",
        )
        for row in found.rows(setting="seen")
        if row["method"] != "sac"
    )
    return [who_won(*sentences), section]


def of_evaluation(found: Evaluated) -> list[Section]:
    if not (settings := _settings(found)):
        return []
    told = _(
        "How a request’s mean time changes, in the best of %(trials)s trials, on %(count)s new "
        "clusters of each kind. Unseen families have other hardware and other functions than "
        "those in training.",
        trials=found.trials,
        count=found.clusters,
    )
    default = (
        _("The default is Kubernetes’ own weights.")
        if found.is_exportable
        else _("The default is equal weights.")
    )
    gains = _table(found, "over_fixed", against="fixed")
    others = {"best_tuner": _("The best search from nothing")} | {
        key: METHODS[key].title
        for key in ("warm_bayesian", "nudged_static", "sac_copied", "best_static")
        if found.rows(method=key)
    }
    leads = [
        [title, *(change_in(found.row("sac", each), f"over_{key}") for each in settings)]
        for key, title in others.items()
    ]
    lead = _(
        "Its time against each, with paired 95%% intervals. All but the first have also learned "
        "from the training clusters. If SAC only equals its own trials from another cluster, it "
        "has learned where to look, but not how to search."
    )
    charts = [
        _by_trials(
            found,
            each,
            [
                ReferenceLine(
                    METHODS["ceiling"].title, 100 * found.row("ceiling", each)["over_fixed"]
                )
            ],
        )
        for each in settings
    ]
    again = _("The best trial is partly luck. These are its weights on new requests.")
    fresh = _table(found, "fresh_over_fixed", against="fixed")
    return [
        _verdict(found),
        Section(
            "gains", _("Against the default weights"), [told, default], _headings(found), gains
        ),
        Section("lead", _("SAC’s lead"), [lead], _headings(found), leads),
        Section(
            "budget",
            _("With fewer or more trials"),
            [
                _(
                    "The best time so far, against the default’s. The agents are trained for ten "
                    "trials."
                )
            ],
            charts=charts,
        ),
        Section("fresh", _("Does it last?"), [again], _headings(found), fresh),
        *([_learned_weights(found)] if found.learned_weights else []),
    ]


def of_tuning(found: Tuned) -> list[Section]:
    told = _(
        "Nodes: %(nodes)s. Pods: %(pods)s. At their peak they ask for %(load)s of the scarcest "
        "resource.",
        nodes=numeral(found.nodes),
        pods=numeral(found.pods),
        load=share(found.peak_load),
    )
    sections = [Section("collected", _("What was understood"), [told, *found.notes])]
    if found.curves:
        sections.append(
            Section(
                "budget",
                _("The search"),
                [_("The best time so far, against the default’s.")],
                charts=[_by_trials(found, "own", [])],
            )
        )
    return [*_advice(found), *sections] if found.results else sections


def showcase(lab: Lab) -> list[Section]:
    stock = of_evaluation(lab.shipped_outcome("exportable"))[1]
    told = _(
        "Here the tuners may use only the scores that Kubernetes has: one of the three about how "
        "full a node is, balanced allocation and image locality. The table has the change in a "
        "request’s mean time, in the best of ten trials."
    )
    stock = replace(
        stock,
        key="exportable",
        title=_("Only what Kubernetes has"),
        paragraphs=[told, stock.paragraphs[1]],
    )
    return [
        *of_evaluation(lab.shipped_outcome("evaluation")),
        stock,
        of_training(lab.shipped_outcome("training"))[-1],
        of_ablation(lab.shipped_outcome("ablation"))[-1],
    ]


def _verdict(found: Evaluated) -> Section:
    subjects = {
        "seen": _("On families like those in training, SAC’s time"),
        "unseen": _("On unseen families, SAC’s time"),
        "own": _("On your cluster, SAC’s time"),
    }

    def against_both(setting: str) -> Phrase:
        row, warm = found.row("sac", setting), METHODS["warm_bayesian"].title
        cold = min(COLD, key=lambda method: found.row(method, setting)["over_fixed"])
        return joined(
            compared(subjects[setting], METHODS[cold].title, row, "over_best_tuner"),
            _("That is the best of the searches that start from nothing."),
            compared(_("SAC’s time"), warm, row, "over_warm_bayesian"),
        )

    note = _(
        "SAC is the paper’s agent. The warm Gaussian process is a usual search that starts where "
        "SAC does, from the weights that were best in training."
    )
    notes = [note] if found.rows(method="nudged_static") else [FROM_AN_EARLIER_RELEASE]
    return who_won(*map(against_both, _settings(found)), notes=notes)


def _unless_training_helps(found: Outcome) -> Iterator[Phrase]:
    for row in found.rows(method="untrained", setting="seen"):
        if row["over_sac_low"] is not None and row["over_sac_low"] <= 1:
            yield _(
                "Training of this length is not clearly better than none, so these runs cannot "
                "show how much the ideas add to it."
            )


def _learned_weights(found: Evaluated) -> Section:
    cells = {(each.family, each.score): each for each in found.learned_weights}
    families = [family for family in FAMILIES if (family, "image") in cells]
    rows = [
        [FAMILIES[family], *(share(cells[family, score].share, 0) for score in _SHOWN)]
        for family in families
    ]
    told = _(
        "Each score’s share of the weight in SAC’s best trial, by the family of the cluster and "
        "of the workload. A score that hardly matters somewhere keeps the weight that it started "
        "with, so compare the rows of a column."
    )

    columns = _(
        "The four scores prefer a node that already has the image, one near the callers, one near "
        "the data, and one with a free GPU."
    )

    def ends_of(score: str) -> tuple[LearnedWeight, LearnedWeight]:
        least, *_others, most = sorted(
            (cells[family, score] for family in families), key=lambda each: each.share
        )
        return least, most

    least, most = max(map(ends_of, _SHOWN), key=lambda ends: ends[1].share - ends[0].share)
    contrast = _(
        "“%(score)s” differs the most. It gets %(most)s of the weight in “%(here)s”, and "
        "%(least)s in “%(there)s”.",
        score=_SHOWN[most.score],
        most=give_or_take(vars(most), "share", partial(share, digits=0)),
        here=FAMILIES[most.family],
        least=give_or_take(vars(least), "share", partial(share, digits=0)),
        there=FAMILIES[least.family],
    )
    note = _(
        "The rest of the weight goes to the four scores about how full a node is. A run’s "
        "downloads have all eight, with their 95%% intervals."
    )
    headings: list[Words] = ["", *_SHOWN.values()]
    title = _("Which weights are learned where")
    return Section("weights", title, [told, columns, contrast], headings, rows, notes=[note])


def _advice(found: Tuned) -> list[Section]:
    tuned = found.row("tuned", "fresh")
    change = change_in(tuned, "over_fixed")
    if found.is_clearly_better:
        verdict = _(
            "With these weights, the time until a pod starts changes by %(change)s.", change=change
        )
    else:
        verdict = _(
            "No weights were clearly better than the default (%(change)s), so keep that.",
            change=change,
        )
    both = [found.row("fixed", "fresh"), tuned]
    rows: list[list[Words]] = [
        [_("Seconds until a pod starts"), *(amount(row["mean_time"], 1) for row in both)],
        [_("Pods never placed"), *(share(row["lost"], 2) for row in both)],
        *(
            [SCORES[name][0], amount(scores.KUBERNETES[at]), amount(found.weights[at])]
            for at, name in enumerate(scores.NAMES[: scores.EDGE])
        ),
    ]
    note = _(
        "Measured in simulation, with the same pods, on %(count)s new samples or orders of the "
        "nodes. A pod is taken to run as long on any node. Try it on a test cluster first.",
        count=SAMPLES_TO_CONFIRM,
    )
    versions = _(
        "The weights are for Kubernetes 1.%(first)s to 1.%(last)s. On a cluster from kubeadm, "
        "apply.sh puts them in place, verify.sh checks the scheduler, and undo.sh takes them back.",
        first=FIRST_VERSION,
        last=LAST_VERSION,
    )
    where = _(
        "That is on %(sample)s of your %(nodes)s nodes, %(load)s full at the peak. A pod that is "
        "never placed counts as twice the patience, which can be most of the time.",
        sample=numeral(found.nodes_in_a_sample),
        nodes=numeral(found.nodes),
        load=share(found.load_in_a_sample, 0),
    )
    winner, trial = found.winner
    found_by = _(
        "Every tuner tried your cluster, and the best weights of all were kept. “%(method)s” found "
        "them soonest, in trial %(trial)s.",
        method=METHODS[winner].title,
        trial=trial,
    )
    headings: list[Words] = ["", METHODS["fixed"].title, METHODS["tuned"].title]
    return [
        Section(
            "advice",
            _("Your weights"),
            [verdict, *([found_by] if found.is_clearly_better else []), where],
            headings,
            rows,
            notes=[note, versions],
            downloads=[CONFIGURATION, *FILE_NAMES.values()],
        )
    ]


def _settings(found: Outcome) -> list[str]:
    return [each for each in SETTINGS if found.rows(setting=each)]


def _headings(found: Outcome) -> list[Words]:
    return ["", *(SETTINGS[each] for each in _settings(found))]


def _table(found: Outcome, measure: str, against: str) -> list[list[Words]]:
    return [
        [
            METHODS[method].title,
            *(change_in(found.row(method, each), measure) for each in _settings(found)),
        ]
        for method in methods_in(found.results)
        if method != against
    ]


def _by_trials(found: Outcome, setting: str, marks: Sequence[ReferenceLine]) -> Chart:
    curves = {curve.method: curve for curve in found.curves_of(setting)}
    shown = [curves[method] for method in _IN_THE_CHARTS if method in curves]
    # A user's own cluster is tried by every tuner, and any of them may win.
    series = series_of(curves.values() if setting == "own" else shown, METHODS.__getitem__, 100)
    return Chart(setting, SETTINGS[setting], _("Trials"), _OF_THE_DEFAULT, series, marks)


def _learning(curves: Sequence[Curve], key: str) -> Chart:
    title = _("The best of ten trials, against the default")
    if len(curves) == 1:
        title = _("%(agent)s: its time, against the default", agent=METHODS[curves[0].method].title)
    series = series_of(curves, METHODS.__getitem__, 100)
    return Chart(key, title, _("Episodes"), _OF_THE_DEFAULT, series)

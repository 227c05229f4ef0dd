import pytest

from server_sim.labs import LABS
from server_sim.labs.reporting import compared, rendered

SHIPPED = [
    ("clasp", "evaluate", "evaluation"),
    ("clasp", "controllers", "controllers"),
    ("acela", "evaluate", "evaluation"),
    ("acela", "evaluate", "kth"),
    ("decima", "evaluate", "evaluation"),
    ("decima", "sweep", "sweep"),
    ("decima", "train", "training"),
    ("decima", "ablate", "ablation"),
    ("scoring", "evaluate", "evaluation"),
    ("scoring", "train", "training"),
    ("scoring", "ablate", "ablation"),
]
# What each lab's evaluation lacked before its baselines were corrected: methods, and measures.
NEWER = {
    "clasp": (("clasp_uncapped", "dual_ascent_uncapped"), ()),
    "acela": (("table", "schedule_everything"), ("cancellation_rate",)),
    "decima": (("decima_with_net",), ("busiest", "longest_over")),
    "scoring": (("nudged_static", "sac_copied"), ("over_nudged", "over_sac_copied")),
}


@pytest.mark.parametrize(
    ("low", "ratio", "high", "sentence"),
    [
        (0.8, 0.9, 0.95, "Its time is 10.0% ± 5.0 lower than that of “FIFO”."),
        (1.1, 1.2, 1.3, "Its time is 20.0% ± 10.0 higher than that of “FIFO”."),
        (0.7, 0.9, 1.1, "Its time is not clearly different from that of “FIFO” (−10.0% ± 20.0)."),
    ],
)
def test_a_winner_is_named_only_if_the_interval_leaves_out_a_tie(low, ratio, high, sentence):
    row = {"over_low": low, "over": ratio, "over_high": high}
    assert str(compared("Its time", "FIFO", row, "over")) == sentence


@pytest.mark.parametrize(("lab", "action", "outcome"), SHIPPED)
def test_a_finished_run_opens_with_who_won(lab, action, outcome):
    sections = rendered(LABS[lab].actions[action].tell(LABS[lab].shipped_outcome(outcome)))
    assert (sections[0]["title"], bool(sections[0]["paragraphs"])) == ("Who won", True)


@pytest.mark.parametrize("lab", NEWER)
def test_an_evaluation_of_an_earlier_release_still_opens(lab):
    (methods, measures), found = NEWER[lab], LABS[lab].shipped_outcome("evaluation")
    results = [
        {key: value for key, value in row.items() if not key.startswith(measures)}
        for row in found.results
        if not row["method"].startswith(methods) and "window" not in str(row["setting"])
    ]
    older = found.model_copy(update={"results": results, "learned_weights": []})
    verdict = rendered(LABS[lab].actions["evaluate"].tell(older))[0]
    assert ("earlier release" in " ".join(verdict["notes"])) == (lab != "decima")


def test_knowing_every_duration_is_always_long_enough():
    assert LABS["acela"].shipped_outcome("evaluation").row("oracle", "fleet")["opr"] == 1


def test_acelas_winner_is_the_best_of_all_that_its_charts_show():
    found = LABS["acela"].shipped_outcome("evaluation")
    verdict = rendered(LABS["acela"].showcase(LABS["acela"]))[0]
    allowed = [row for row in found.rows(setting="window_60") if row["cancellation_rate"] <= 0.05]
    best = max(row["completed_ratio"] for row in allowed if row["method"] != "oracle")
    [sentence] = [each for each in verdict["paragraphs"] if "window of 60" in each]
    assert f"It completes ×{best:.2f}" in sentence


def test_the_gains_that_are_marked_have_the_least_error_within_the_allowed_power():
    found = LABS["clasp"].shipped_outcome("controllers")
    for chart in LABS["clasp"].actions["controllers"].tell(found)[-1].charts:
        *lines, chosen = chart.series
        least = [min(y for x, y in zip(e.x, e.y, strict=True) if x <= 2) for e in lines]
        assert chosen.y == least

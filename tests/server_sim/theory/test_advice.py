"""Users' best replies on the engine, against figures that were computed without this code."""

import pytest

from server_sim import InputError
from server_sim.theory import Comparison, GameProblem, ServerGame, rank_policies, solve
from server_sim.theory.extensive_form import DecisionNode, Leaf
from server_sim.theory.repeated import markov_equilibrium
from tests.support.games import commons
from tests.support.scenarios import essay, job

NICE = {"kind": "forced_nice", "applies_to": "A"}
FAIR = {"kind": "fair_share"}


def outlook(given):
    ranking = rank_policies(
        Comparison.parse({"commons": given, "with_usual_levers": False})
    ).ranking
    return max(ranking, key=lambda each: len(each.candidate.policies))


@pytest.mark.parametrize(
    ("server", "policies", "workers", "heavy", "light"),
    [
        ("reference", [], "96", 9.258, 0.233),
        ("doubled", [], "192", 13.587, 0.291),
        ("reference", [NICE], "32", 7.071, 10),
        ("tiny-workers", [NICE], "6720", 9.275, 0.219),
        ("reference", [{"kind": "process_cap", "workers": 16}], "16", 7.071, 10),
        ("reference", [{"kind": "reservation", "cores": 16}], "16", 7.071, 10),
        ("reference", [{"kind": "on_demand", "applies_to": "B", "cores": 16}], "32", 10, 10),
        ("reference", [FAIR], "32", 7.071, 10),
        ("refusing", [FAIR], "60", 10, 0),
        ("refusing", [FAIR, {"kind": "memory_cap", "memory_gb": 68}], "32", 7.071, 10),
    ],
)
def test_the_policy_table(server, policies, workers, heavy, light):
    found = outlook(commons(*policies, server=server))
    assert found.moves[0] == workers
    assert found.with_need[:2] == pytest.approx((heavy, light), abs=5e-4)


def names_in(advice):
    return ["+".join(p.kind for p in each.candidate.policies) for each in advice.ranking]


def test_the_ranking_counts_prices_and_lists_a_pair_only_if_both_help():
    advice = rank_policies(Comparison.parse({"commons": commons(server="refusing")}))
    assert names_in(advice)[0] == "forced_nice+memory_cap"
    assert [name for name in names_in(advice) if "+" in name][1:] == ["fair_share+memory_cap"]
    assert advice.ranking[0].score == pytest.approx((10 + (50**0.5 + 10) / 2) / 2 - 0.4)
    scores = [round(each.score, 6) for each in advice.ranking]
    assert scores == sorted(scores, reverse=True)


def test_where_memory_does_not_stop_a_the_usual_menu_finds_the_hole_in_nice():
    ranked = names_in(rank_policies(Comparison.parse({"commons": {"scenario": essay()}})))
    assert ranked.index("fair_share") < ranked.index("forced_nice")


@pytest.mark.parametrize(
    ("cap", "need", "workers", "footing"),
    [
        (4, 0.6, "16", "firm"),
        (4, 0.5, "16", "on_ties"),
        (8, 0.8, "96", "firm"),
        (16, 0.6, "96", "firm"),
    ],
)
def test_only_a_harsh_penalty_makes_an_equal_share_pay(cap, need, workers, footing):
    found = outlook(commons({"kind": "overload_penalty", "cores": cap}, need_chance=need))
    assert (found.moves[0], found.footing, found.looks_ahead) == (workers, footing, True)


def test_a_penalty_does_not_deter_someone_with_no_patience():
    assert outlook(commons({"kind": "overload_penalty", "cores": 4}, discount=0)).moves[0] == "96"


def test_states_are_valued_over_the_whole_future():
    def tree_in(state):
        if state == "jail":
            return Leaf((0.0,))
        return DecisionNode(0, ["share", "grab"], [Leaf((2.0,)), Leaf((3.2,), "jail")])

    patient, hasty = (
        markov_equilibrium.solve_markov(tree_in, each).trees[()] for each in (0.61, 0.59)
    )
    assert (next(patient.follow()).label, patient.payoffs) == ("share", pytest.approx((2,)))
    assert (next(hasty.follow()).label, hasty.payoffs) == ("grab", pytest.approx((3.2 / 1.59,)))


def test_a_game_with_no_pure_stationary_equilibrium_says_so():
    # The first stops only if the second would, and the second only if the first would not.
    trees = {
        (): DecisionNode(
            0, ["stop", "pass"], [Leaf((-1.0, 3.0), "over"), Leaf((0.0, 0.0), "second")]
        ),
        "second": DecisionNode(
            1, ["stop", "pass"], [Leaf((-3.0, 1.0), "over"), Leaf((0.0, 0.0), ())]
        ),
        "over": Leaf((0.0, 0.0), "over"),
    }
    assert markov_equilibrium.solve_markov(trees.get, 0.9).footing == "none"


def test_every_one_of_several_bs_gains_when_a_is_capped():
    jobs = [job("A", 3200, 32), *(job(f"L{n}", 700, 8) for n in range(3))]
    given = {"scenario": {"server": {"cores": 32}, "actors": jobs}, "heavy_nice": [0]}
    cap = {"kind": "core_cap", "applies_to": "A", "cores": 8}
    free, capped = outlook(given), outlook(given | {"policies": [cap]})
    assert len(free.moves) == 4
    assert capped.with_need[1:4] == (10, 10, 10)
    assert max(free.with_need[1:4]) < 1


def test_only_a_knows_its_urgency_and_asks_for_more_only_then():
    asking = {"kind": "cap_with_requests", "applies_to": "A", "cores": 16, "fee": 4}
    tree = outlook(commons(asking, urgent_chance=0.25)).tree
    assert [next(tree.follow(each)).label for each in ("calm", "urgent")] == ["16", "96 asks"]


def test_a_derived_table_holds_the_engines_scores():
    solution = solve(GameProblem.parse({"commons": commons()}))
    rows, columns = solution.game.moves
    cell = rows.index("96"), columns.index("16")
    assert list(map(float, solution.game.table()[cell])) == [9.258, 0.233]
    assert {payoffs[1] for payoffs in solution.idle.payoffs} == {0}


@pytest.mark.parametrize(
    ("jobs", "more", "cause"),
    [
        (1, {}, "two to five jobs"),
        (6, {}, "two to five jobs"),
        (5, {"light_workers": "1 2 3 4 5"}, "combinations, and the most is 5000"),
        (
            3,
            {"policies": [{"kind": "core_cap", "applies_to": "J1", "cores": 1}]},
            "to all the others",
        ),
        (2, {"heavy_workers": "8 many"}, r"heavy_workers\[1\]: must be a whole number"),
    ],
)
def test_a_scenario_that_makes_no_game_says_why(jobs, more, cause):
    scenario = {"server": {"cores": 8}, "actors": [job(f"J{n}", 90 - n, 4) for n in range(jobs)]}
    with pytest.raises(InputError, match=cause):
        ServerGame.parse({"scenario": scenario, **more})


def test_the_usual_levers_go_by_the_jobs_size_and_not_by_their_names():
    def ranked(*names):
        jobs = [job(name, work, 16) for name, work in zip(names, (3200, 900, 900), strict=True)]
        menus = {"heavy_workers": [16, 96], "heavy_nice": [0], "light_workers": [16]}
        given = {"scenario": {"server": {"cores": 32}, "actors": jobs}, **menus}
        advice = rank_policies(Comparison.parse({"commons": given}))
        assert not advice.unsolved
        return [(each.candidate, each.score) for each in advice.ranking]

    assert ranked("B", "A", "C") == ranked("A", "B", "C") == ranked("X", "Y", "Z")


def test_a_round_is_long_enough_for_each_job_alone():
    def ticks(heavy=None, **light):
        scenario = essay(heavy=heavy)
        scenario["actors"][1] |= light
        return ServerGame.parse({"scenario": scenario}).rules(()).ticks

    assert (ticks(), ticks({"serial_fraction": 0.1}), ticks(start=100)) == (100, 410, 110)
    with pytest.raises(InputError, match="“A” would start after the round"):
        ServerGame.parse({"scenario": essay(heavy={"start": 50}, ticks=50)})


def test_the_usual_menus_fit_in_a_table_with_every_right():
    rights = [{"kind": kind, "cores": 16} for kind in ("cap_with_requests", "on_demand")]
    scenario = essay(*rights, {"kind": "right_to_shut_down"}, heavy={"workers": 33})
    assert solve(GameProblem.parse({"commons": {"scenario": scenario}})).game.shape == (32, 9)

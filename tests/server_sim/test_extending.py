import math
import runpy
from io import BytesIO
from typing import Literal

import pytest

from server_sim import InputError, Scenario, Server, Sweep, simulate, sweep
from server_sim.bots import Choice, best_response, bot, play
from server_sim.lessons import shipped_lessons
from server_sim.policies import CoreCap, Policy, policy_kinds
from server_sim.theory import Tournament, rank_policies, run_tournament
from server_sim.traces import read_log, replay, sample_log
from tests.support.manual import write_plugin
from tests.support.scenarios import job

pytestmark = pytest.mark.usefixtures("unplug")

BARE = {"server": {"cores": 32}, "actors": [job("A", 3200, 96), job("B", 320, 16)]}


@pytest.fixture
def slices(tmp_path, unplug):
    return runpy.run_path(write_plugin(tmp_path))["EqualSlices"]


def test_an_added_policy_is_swept_and_replayed_like_the_cap_that_it_comes_to(slices):
    axis = {"parameter": "policies[0].slack", "values": [0.5, 1]}
    points = sweep(Sweep.parse({"scenario": BARE | {"policies": [slices()]}, "axes": [axis]}))
    assert [point.measures["finished_at:A"] for point in points] == [400, 200]

    log, server = read_log(BytesIO(sample_log())), Server(cores=32)
    own, shipped = slices(slack=len(log.names) / 4), CoreCap(cores=8)
    assert (replay(log, server, [own]).finish == replay(log, server, [shipped]).finish).all()


def test_a_policy_is_worded_from_its_kind_and_docstring_and_percent_signs_stay():
    class Half(Policy):
        """At most 50% each.

        More."""

        kind: str = "half_each"

        def restrict(self, limits, actors):
            limits.cap_cores(actors, limits.server.cores / 2)

    assert (str(Half.title), str(Half().in_words())) == ("Half each", "At most 50% each.")


def test_a_policy_needs_a_kind_of_its_own_but_may_be_defined_again():
    with pytest.raises(TypeError, match="CoreCap has 'core_cap'"):

        class Tighter(CoreCap):
            pass

    with pytest.raises(TypeError, match="needs a kind in lower case"):

        class Nameless(Policy):
            pass

    for _cell_is_run in range(2):

        class Again(CoreCap):
            kind: Literal["again"] = "again"

    assert policy_kinds()["again"] is Again


@pytest.mark.parametrize(
    ("limit", "amount"),
    [
        ("cap_cores", -1),
        ("cap_workers", 0.5),
        ("cap_memory", math.nan),
        ("force_nice", -21),
        ("reserve", 33),
    ],
)
def test_a_limit_that_the_engine_cannot_keep_is_refused(limit, amount):
    class Wild(Policy):
        kind: str = "wild"

        def restrict(self, limits, actors):
            getattr(limits, limit)(actors, amount)

    with pytest.raises(InputError, match="the policy wild failed"):
        simulate(Scenario.parse(BARE | {"policies": [Wild()]}))


@pytest.mark.parametrize("slug", ["open-server", "many-light-users", "ask-for-more", "shutdown"])
def test_an_added_bot_plays_any_seat_as_the_shipped_one_that_it_copies(slug):
    @bot("A", "B", "LA")
    def copycat(view):
        return best_response(view.now)

    lesson = shipped_lessons()[slug].with_rules(rounds=2)
    seats = ("a", "b", "la") if lesson.rules.has_administrator else ("a", "b")
    own, usual = (
        play(lesson, seed=3, **dict.fromkeys(seats, k)) for k in (copycat, "best_response")
    )
    assert own == usual
    assert list(own[0].scores) == list(lesson.rules.seats)


def test_a_bot_for_one_seat_enters_the_tournament_in_that_seat_alone():
    @bot("A")
    def only_heavy(view):
        assert view.now.sight.role == "A"
        return view.now.options[0].choice

    menus = {"heavy_workers": [16, 32], "heavy_nice": [0], "light_workers": [16]}
    plan = Tournament.parse({"commons": {"scenario": BARE, **menus}, "rounds": 2, "repeats": 2})
    places = run_tournament(plan).places
    assert [role for role in places if "only_heavy" in {p.bot for p in places[role]}] == ["A"]


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (lambda: 1 / 0, "faulty failed in round 1: ZeroDivisionError"),
        (lambda: Choice(workers=7), r"returned Choice\(.*workers=7"),
        (lambda: None, "returned None, and not the choice of one of its options"),
    ],
)
def test_a_faulty_bot_is_named(move, message):
    @bot()
    def faulty(view):
        return move()

    with pytest.raises(InputError, match=message):
        play(shipped_lessons()["shutdown"], a="faulty")


def test_misuse_says_what_to_write():
    def grim(view):
        return best_response(view.now)

    with pytest.raises(TypeError, match="a name of its own"):
        bot("A")(grim)
    with pytest.raises(TypeError, match=r'@bot\("A"\)'):
        bot(grim)
    with pytest.raises(InputError, match=r"a: “zzz” is not known\. Load its plugin"):
        play(shipped_lessons()["shutdown"], a="zzz")
    with pytest.raises(InputError, match="no rounds"):
        play(shipped_lessons()["live-server"])


def test_a_policy_that_fails_is_named_and_no_bot_is_blamed():
    class Buggy(Policy):
        kind: str = "buggy"

        def restrict(self, limits, actors):
            raise ZeroDivisionError

    @bot()
    def innocent(view):
        return best_response(view.now)

    lever = {"key": "mine", "name": "Mine", "policy": Buggy(), "switched_by": "nobody"}
    with pytest.raises(InputError, match=r"^the policy buggy failed: ZeroDivisionError"):
        play(shipped_lessons()["bigger-server"].with_rules(levers=[lever]), a=innocent)


def test_slips_that_would_make_a_policy_do_nothing_are_refused():
    with pytest.raises(TypeError, match="would do nothing"):

        class Misspelt(Policy):
            kind: str = "misspelt"

            def restrct(self, limits, actors):
                pass

    class Shrinking(Policy):
        kind: str = "shrinking"

        def reshape(self, server):
            return server.changed(core=3)

    with pytest.raises(InputError, match=r"shrinking failed: core: .*did you mean “cores”"):
        Scenario.parse(BARE | {"policies": [Shrinking()]})


def test_the_function_that_is_given_plays_whatever_its_name():
    def taking(at):
        @bot("A")
        def fixed(view):
            return view.now.options[at].choice

        return fixed

    def greedy(view):
        return view.now.options[0].choice

    lesson = shipped_lessons()["open-server"].with_rules(rounds=1)
    given = [taking(0), taking(-1), greedy, lambda view: view.now.options[-1].choice]
    assert [play(lesson, a=each)[0].moves["A"].workers for each in given] == [8, 4000, 8, 4000]


def test_a_policy_with_a_list_is_ranked():
    class Listed(Policy):
        kind: str = "listed"
        users: list[str]

        def restrict(self, limits, actors):
            limits.cap_cores([each for each in actors if each.owner in self.users], 16)

    commons = {"scenario": BARE, "heavy_workers": [16, 32], "heavy_nice": [0]}
    candidates = [{"name": user, "policies": [Listed(users=[user])]} for user in "AB"]
    asked = {"commons": commons, "candidates": candidates, "with_usual_levers": False}
    assert {"A", "B"} <= {row["policies"] for row in rank_policies(asked).rows()}


def test_a_policy_that_cannot_describe_itself_is_refused_when_it_is_read():
    class Mute(CoreCap):
        kind: str = "mute"

        def describe(self):
            return self.nope

    with pytest.raises(InputError, match="the policy mute failed: AttributeError"):
        Scenario.parse(BARE | {"policies": [{"kind": "mute", "cores": 8}]})


def test_a_policy_may_have_the_usual_field_names_and_gives_no_move_by_accident(unplug):
    class Quota(Policy):
        kind: str = "quota"
        right = "on_demand"
        fee: float = 1
        max_workers: int = 8
        reserved_cores: int = 0
        price_per_use: float = 0

        def restrict(self, limits, actors):
            limits.cap_workers(actors, self.max_workers)

    lever = {"key": "quota", "name": "Quota", "policy": {"kind": "quota"}, "starts_on": True}
    rounds = play(shipped_lessons()["open-server"].with_rules(levers=[lever]))
    assert {each.moves["B"].action for each in rounds} == {"run"}

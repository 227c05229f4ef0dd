from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from games.catalog.sequences import Arrangement
from games.classroom.services.rooms.grouping import arrange

PAIR, THREE, FIVE = ("A", "B"), ("A", "B", "LA"), ("A", "B", "B2", "B3", "LA")
SEATINGS = st.lists(st.sampled_from([PAIR, THREE, FIVE]), min_size=1, max_size=3)
ARRANGEMENTS = st.builds(
    Arrangement, groups=st.sampled_from(["keep", "shuffle"]), rotate_roles=st.booleans()
)


def after(teams, present, seatings, before=(THREE,), **how):
    earlier = [{seat: t.members.get(seat) for seat in before[t.treatment - 1]} for t in teams]
    return arrange(present, earlier, seatings, Arrangement(**how), Random(len(teams)))


def seat_of_each(teams):
    return {who: seat for team in teams for seat, who in team.members.items()}


@given(
    st.integers(1, 30), st.sets(st.integers(0, 40), min_size=1), SEATINGS, SEATINGS, ARRANGEMENTS
)
def test_everyone_here_gets_one_seat_and_treatments_are_even(count, present, first, second, how):
    teams = after(after([], range(count), first), sorted(present), second, first, **dict(how))
    seated = [who for team in teams for who in team.members.values()]
    assert len(seated) == len(set(seated))
    assert present <= set(seated)
    assert all(present & set(team.members.values()) for team in teams)
    assert all(set(team.members) <= set(second[team.treatment - 1]) for team in teams)
    drawn = Counter(team.treatment for team in teams)
    assert max(drawn.values()) - min(drawn[at + 1] for at in range(len(second))) <= 1


def test_three_rotations_give_a_kept_group_every_role():
    teams = after([], range(8), [THREE])
    had = {who: {seat} for who, seat in seat_of_each(teams).items()}
    members = [set(team.members.values()) for team in teams]
    for _rotation in range(2):
        teams = after(teams, range(8), [THREE], rotate_roles=True)
        assert [set(team.members.values()) for team in teams] == members
        for who, seat in seat_of_each(teams).items():
            had[who].add(seat)
    assert all(seats == set(THREE) for seats in had.values())


def test_shuffling_changes_the_groups_and_keeps_or_rotates_the_roles():
    first = after([], range(30), [THREE])
    kept, rotated = (
        after(first, range(30), [THREE], groups="shuffle", rotate_roles=r) for r in (False, True)
    )
    assert seat_of_each(kept) == seat_of_each(first)
    assert sum(team in first for team in kept) < 3
    assert all(seat != seat_of_each(first)[who] for who, seat in seat_of_each(rotated).items())


def test_which_group_gets_which_treatment_is_random():
    firsts = {
        arrange(range(4), [], [PAIR, PAIR], Arrangement(), Random(seed))[0].treatment
        for seed in range(10)
    }
    assert firsts == {1, 2}

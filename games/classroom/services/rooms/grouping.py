"""Who plays with whom, in which seat and under which treatment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from games.catalog.sequences import Arrangement

Seats = Sequence[str]


@dataclass(frozen=True)
class Team:
    """`members` are by seat. In a group that is kept, some may be absent."""

    treatment: int
    members: dict[str, int]


def arrange(
    present: Sequence[int],
    earlier: Sequence[Mapping[str, int | None]],
    seatings: Sequence[Seats],
    arrangement: Arrangement,
    rng: Random,
) -> list[Team]:
    """`earlier` are the groups of the part before, and `seatings` the seats of each treatment."""
    had = {who: seat for group in earlier for seat, who in group.items() if who is not None}
    here, waiting = set(present), list(present)
    rng.shuffle(waiting)
    treatments = _drawn_evenly(len(seatings), rng)

    def wish(who: int, seats: Seats) -> str | None:
        if (seat := had.get(who)) is None:
            return None
        if not arrangement.rotate_roles:
            return seat
        return seats[(seats.index(seat) + 1) % len(seats)] if seat in seats else seats[0]

    def team(treatment: int, members: Sequence[int]) -> Team:
        seats, seated = seatings[treatment - 1], dict[str, int]()
        for who in members:
            if (seat := wish(who, seats)) in seats:
                seated.setdefault(str(seat), who)
        for who in [each for each in members if each not in seated.values()]:
            free = [seat for seat in seats if seat not in seated]
            fresh = [
                seat for seat in free if not (arrangement.rotate_roles and seat == had.get(who))
            ]
            seated[(fresh or free)[0]] = who
        return Team(treatment, seated)

    teams = []
    if arrangement.groups == "keep":
        groups = [[who for who in group.values() if who is not None] for group in earlier]
        waiting = [who for who in waiting if who not in had]
        if all(len(group) == len(seats) for group in earlier for seats in seatings):
            for members in (each for each in groups if here.intersection(each)):
                room = len(seatings[0]) - len(members)
                teams.append(team(next(treatments), members + waiting[:room]))
                del waiting[:room]
        else:
            # Groups of another size are cut from the old ones, so that most stay together.
            waiting[:0] = [who for members in groups for who in members if who in here]
    while waiting:
        treatment, members = next(treatments), []
        for seat in seatings[treatment - 1][: len(waiting)]:
            is_shuffled = arrangement.groups == "shuffle" and had
            wishing = (who for who in waiting if wish(who, seatings[treatment - 1]) == seat)
            members.append(next(wishing, waiting[0]) if is_shuffled else waiting[0])
            waiting.remove(members[-1])
        teams.append(team(treatment, members))
    return teams


def _drawn_evenly(count: int, rng: Random) -> Iterator[int]:
    """No treatment ever has two groups more than another."""
    while True:
        yield from rng.sample(range(1, count + 1), count)

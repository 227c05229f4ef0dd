"""What the whole class may see: counts, means and servers, with no name and no secret."""

from collections import defaultdict
from functools import lru_cache
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from games.classroom.group_state import outcome_of, round_state_of
from games.classroom.models import OFFLINE_AFTER, Move, Part, Room, Round
from games.classroom.realtime.snapshots import Json
from server_sim.lessons.debrief.figures import has_a_wide_menu, typical_workers
from server_sim.lessons.instructions import has_deadline
from server_sim.play.rounds import PRACTICE
from server_sim.play.trials import Reason

# Fewer would let a class work out what one student did.
MIN_IN_A_MEAN = 3


def for_projector(room_id: int) -> Json:
    room = Room.objects.get(pk=room_id)
    part = room.current_part()
    students = room.players.filter(removed=False, is_program=False)
    here = students.filter(last_seen__gt=timezone.now() - OFFLINE_AFTER)
    playing = part.groups.filter(finished=False).order_by("round_number")
    in_round = list(playing.values_list("round_number").annotate(Count("pk")))
    groups = part.groups.count()
    slowest = in_round[0][0] if in_round else PRACTICE
    in_any_round = bool(in_round) and not part.setup.live
    # How far the fastest have come would tell the others when a random game ends.
    sure = (game.rules.rounds for game in part.games if game.rules.continue_chance)
    if veiled_from := 0 if room.is_lockstep else min(sure, default=0):
        in_round = [each for each in in_round if each[0] < veiled_from]
    workers, servers = _of_past_rounds(room.uid, part, slowest, groups, in_any_round)
    return {
        "type": "projection",
        "status": room.status,
        "admits": not (room.is_locked or room.is_closed),
        "part": part.number,
        "here": here.count(),
        "groups": groups,
        "further": groups - sum(count for _number, count in in_round),
        "veiled_from": veiled_from,
        "in_round": in_round,
        "workers": workers,
        "workers_are_geometric": has_a_wide_menu(part.games[0].rules),
        "servers": servers,
    }


@lru_cache(maxsize=16)
def _of_past_rounds(
    _room: UUID, part: Part, slowest: int, _groups: int, shows_servers: bool
) -> tuple[list[list[tuple[int, float]]], Json | None]:
    """The projector asks every two seconds, but these change only when the slowest group does."""
    return _heavy_workers(part, slowest), _servers(part, slowest - 1) if shows_servers else None


def _servers(part: Part, number: int) -> Json:
    """Each group's server in a round that they are all past, since they share its random draws."""
    rows = Round.objects.filter(group__part=part, number=number, outcome__isnull=False)
    rows = rows.defer("chart").select_related("group").order_by("group__number")
    return {"round": number, "groups": [(row.group.number, _server(part, row)) for row in rows]}


def _server(part: Part, row: Round) -> Json:
    rules, outcome = part.games[row.group.treatment - 1].rules, outcome_of(row)
    assert outcome is not None
    trial, levers = outcome.trial, row.levers.split()
    shown = dict(zip(rules.user_seats, (trial.heavy, *trial.lights), strict=False))
    jobs: Json = {seat: {"workers": job.workers, "cores": job.cores} for seat, job in shown.items()}
    # Treatments share their draws, so one that keeps its secrets needs the others to keep them too.
    keeps_secrets = any(game.rules.secrets_last == "game" for game in part.games)
    if keeps_secrets:
        # B's moves would tell the other groups when it had a job, and A's when it was urgent.
        chosen = 0 if rules.urgent_chance else _heavy_move(row)
        jobs = {"A": {"workers": chosen, "cores": min(chosen, rules.server.cores)}}
    elif has_deadline(rules):
        for seat, need in zip(rules.light_seats, round_state_of(row, ()).draw.needs, strict=True):
            jobs.setdefault(seat, {})["done"] = shown.get(seat, trial.light).done if need else None
    cores = rules.server_with(levers).cores
    is_swapping = len(jobs) > 1 and any(job.reason == Reason.SWAPPING for job in shown.values())
    wanted = min(cores, sum(job.workers for job in shown.values()))
    return {
        "cores": cores,
        "lost": wanted - sum(job.cores for job in shown.values()) if is_swapping else 0,
        # With treatments, the rules would tell the class what is being compared.
        "levers": levers if len(part.games) == 1 else [],
        "is_down": trial.shut_down and not keeps_secrets,
        "jobs": jobs,
        "schedule": {"ticks": rules.ticks, "slots": list(map(vars, trial.schedule))}
        if rules.has_queue and not keeps_secrets
        else None,
    }


def _heavy_move(row: Round) -> int:
    return row.moves.filter(role="A").values_list("workers", flat=True).first() or 0


def _heavy_workers(part: Part, before: int) -> list[list[tuple[int, float]]]:
    """For each treatment, and only of rounds that every group is past."""
    moves = Move.objects.filter(
        round__group__part=part, role="A", round__number__gt=PRACTICE, round__number__lt=before
    ).exclude(source__in=Move.NOT_BY_PEOPLE)
    made: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    counted = moves.values_list(
        "round__group__treatment", "round__number", "workers", "requested_time"
    )
    for treatment, number, workers, requested_time, times in counted.annotate(Count("pk")):
        made[treatment][number] += [requested_time or workers] * times
    return [
        [
            (number, typical_workers(game.rules, workers))
            for number, workers in sorted(made[treatment].items())
            # A's moves would give its urgency away.
            if len(workers) >= MIN_IN_A_MEAN
            and not (game.rules.secrets_last == "game" and game.rules.urgent_chance)
        ]
        for treatment, game in enumerate(part.games, start=1)
    ]

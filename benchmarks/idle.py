"""Each role's share of a lesson with nothing to do, for students with scripted thinking times."""

from collections import Counter
from random import Random

from server_sim.live import action_rules, bots
from server_sim.live.actions import ActionKind, LiveAction, LogEntry
from server_sim.live.allocation import AllocatorCache
from server_sim.live.game import LiveGame
from server_sim.play import rounds
from server_sim.play.choices import role_of, seat_of
from server_sim.play.draws import draw_game
from server_sim.play.predictions import open_questions, possible_answers

# The medians, in seconds. Each time is drawn from a log-normal distribution with this sigma.
MOVE, RULE, PREDICTION, RESULT, SIGMA = 8, 12, 5, 5, 0.4
FILM = 3
STEP = 0.25
GAMES = 30


def idle_shares(lesson, *, with_predictions=True):
    idle, in_all = Counter(), Counter()
    play = _in_real_time if lesson.rules.live else _in_rounds
    for seed in range(GAMES):
        for seat, is_idle in play(lesson, seed, with_predictions):
            idle[role_of(seat)] += is_idle
            in_all[role_of(seat)] += 1
    return {role: idle[role] / in_all[role] for role in in_all}


def _in_rounds(lesson, seed, with_predictions):
    """Yields whether each seat idles, at each step of time. Moves are drawn at random."""
    rules, rng, state, answered = lesson.rules, Random(seed), None, set()

    def think(median):
        return median * rng.lognormvariate(0, SIGMA)

    def question_for(seat):
        for about, is_next in open_questions(rules, state, seat) if with_predictions else ():
            key = seat, about, state.number + is_next
            if key not in answered and len(possible_answers(rules, state.levers, about)) > 1:
                return key
        return None

    def spend(seat, task, median):
        """Whether the task is done now. A turn that comes cuts a prediction short."""
        if left.get(seat, (None,))[0] != task:
            left[seat] = task, think(median)
        left[seat] = task, left[seat][1] - STEP
        return left[seat][1] <= 0

    def waits(seat):
        if (key := question_for(seat)) and spend(seat, key, PREDICTION):
            answered.add(key)
        return key is None

    for draw in draw_game(rules, seed):
        left = {}
        state = (
            rounds.next_round(rules, state, draw)
            if state
            else rounds.RoundState(1, draw, rules.first_levers)
        )
        has_work = dict(zip(rules.light_seats, draw.needs, strict=True))
        while turns := rounds.on_turn(rules, state):
            for seat in rules.seats:
                turn = next((each for each in turns if seat_of(each) == seat), None)
                if turn is None:
                    yield seat, waits(seat)
                    continue
                # A B with no job has only its prediction to think about.
                yield seat, not has_work.get(seat, True) and question_for(seat) is None
                if spend(seat, turn, RULE if turn == "LA" else MOVE):
                    if not has_work.get(seat, True):
                        answered.add((seat, "A", state.number + 1))
                    choice = rng.choice(rounds.menu(rules, state.levers, turn))
                    state = rounds.play(rules, state, turn, choice)
                    turns = rounds.on_turn(rules, state)
        reading = {seat: FILM + think(RESULT) for seat in rules.seats}
        for step in range(int(max(reading.values()) / STEP)):
            for seat in rules.seats:
                yield seat, step * STEP >= reading[seat] and waits(seat)


def _in_real_time(lesson, seed, with_predictions):
    """Bots make the moves. A user idles with no job, waiting or running, and nothing to predict."""
    game, rng, decided_at = LiveGame(AllocatorCache(lesson.rules), seed), Random(seed), {}
    game.open(1)
    beat = game.live.ticks_per_second
    while not game.is_over:
        for entry in list(bots.bot_actions(game, lesson.bots)):
            action_rules.apply(game, entry)
        for name, user in game.users.items():
            is_predicting = with_predictions and not user.task and user.prediction is None
            yield name.rpartition(".")[2], not (user.task or is_predicting)
            if not is_predicting:
                decided_at.pop(name, None)
                continue
            thinking = beat * PREDICTION * rng.lognormvariate(0, SIGMA)
            if game.tick >= decided_at.setdefault(name, game.tick + thinking):
                workers = rng.choice(action_rules.workers_to_predict(game, user))
                action = LiveAction(kind=ActionKind.PREDICT, workers=workers)
                action_rules.apply(game, LogEntry(game.tick, name, action))
        game.advance()

"""What a program in a room is told: what a student in its seat sees, as data and as plain text."""

from dataclasses import asdict
from typing import Any, Literal

from django.utils.translation import gettext
from pydantic import BaseModel, Field

from frontend.slow_requests import PREVIEWS, run_in_pool
from games.classroom.group_state import GroupState
from games.classroom.models import Group, Player, Room
from games.classroom.queries.groups import load_groups
from games.classroom.realtime.snapshots import GroupHistories
from server_sim.agents import text
from server_sim.agents.forecast_text import option_in_words
from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.play.choices import USERS, Choice, SeatName, TurnName, role_of
from server_sim.play.hints import Hints
from server_sim.play.previews import PreviewRequest, as_hinted, previewer_for
from server_sim.play.rounds import PRACTICE
from server_sim.play.trials import Trial
from server_sim.play.visibility import observe

Status = Literal["no_seat", "waiting", "your_turn", "result", "paused", "lesson_over", "closed"]

_STATUS_IN_WORDS: dict[Status, Phrase] = {
    "no_seat": _("You have no seat just now. Wait for the teacher to start a lesson in rounds."),
    "waiting": _("The game is waiting for the others."),
    "result": _("The round is over. Go on when you have read the result."),
    "paused": _("The teacher has paused the game."),
    "lesson_over": _("The lesson is over. The teacher may start another."),
    "closed": _("The room is closed."),
}


class OptionOut(BaseModel):
    number: int = Field(description="What to send as `option`.")
    text: str
    choice: Choice
    forecasts: list[dict[str, Any]] = Field([], description="As far as the room’s hints allow.")


class MessageOut(BaseModel):
    role: SeatName
    round: int
    text: str


class ViewOut(BaseModel):
    """What the seat may not know is null, or is left out."""

    status: Status
    text: str = Field(description="All of the view as plain text, with the lesson’s instructions.")
    part: int = Field(description="The lesson’s place in the room, from 1.")
    role: SeatName | None = None
    round: int | None = None
    turn: TurnName | None = Field(None, description="The seat, or `answer` when LA is asked.")
    seconds_left: float | None = Field(None, description="Until a bot moves for the program.")
    options: list[OptionOut] = Field([], description="The open moves, if it is the seat’s turn.")
    now: dict[str, Any] | None = Field(None, description="The current round.")
    history: list[dict[str, Any]] = Field([], description="The rounds that have been scored.")
    has_chat: bool = False
    chat: list[MessageOut] = []


def _seat_of(player: Player) -> tuple[GroupState, str] | None:
    states = load_groups(Group.of_player(player.pk))
    return (states[0], seat) if states and (seat := states[0].seat_of(player.pk)) else None


def view_of(player: Player) -> ViewOut:
    if (seated := _seat_of(player)) is None:
        room = Room.objects.get(pk=player.room_id)
        status: Status = "closed" if room.is_closed else "no_seat"
        return ViewOut(
            status=status, text=_STATUS_IN_WORDS[status].render(gettext), part=room.part_number
        )
    state, seat = seated
    rules, histories, status = state.game.rules, GroupHistories([state]), _status(state, seat)
    past, chat = histories.sights(state, seat), histories.chat(state)
    scores = (state.round.outcome or {}).get("scores")
    now = observe(rules, state.round_state, seat, scores, game_over=state.is_over)
    options, turn, seconds_left = [], None, None
    if status == "your_turn":
        question = state.game.previewer.question(now, state.last_heavy_move)
        options, turn = _options(state, question), state.turns_of(seat)[0]
        if deadline := state.deadlines.get(turn):
            seconds_left = max(0.0, (deadline.due_at - state.room.clock()).total_seconds())
    moves = {
        each.number: option_in_words(rules, role_of(seat), each.choice, each.forecasts)
        for each in options
    }
    is_open = not (state.is_scored or state.is_over)
    paragraphs = list(text.view(state.game.lesson, seat, past, now if is_open else None, moves))
    # The moves stay last, where a language model looks for its task.
    paragraphs.insert(len(paragraphs) - bool(moves), [_message(each) for each in chat])
    if status in _STATUS_IN_WORDS:
        paragraphs.append([_STATUS_IN_WORDS[status]])
    return ViewOut(
        status=status,
        text=text.as_text(paragraphs, gettext),
        part=state.part.number,
        role=seat,
        round=state.round.number,
        turn=turn,
        seconds_left=seconds_left,
        options=options,
        now=now.to_json(),
        history=[sight.to_json() | {"jobs": _jobs(trial)} for sight, trial in past],
        has_chat=state.room.has_chat and not state.is_over,
        chat=[MessageOut.model_validate(each) for each in chat],
    )


def _status(state: GroupState, seat: str) -> Status:
    if state.room.is_closed:
        return "closed"
    if state.is_over:
        return "lesson_over"
    if state.room.status == Room.Status.PAUSED:
        return "paused"
    if state.is_scored and state.seats[seat].done_with_round < state.round.number:
        return "result"
    return "your_turn" if state.turns_of(seat) else "waiting"


def _options(state: GroupState, question: PreviewRequest) -> list[OptionOut]:
    rules, hints = state.game.rules, Hints(state.room.hints)
    choices = question.menu(rules)
    forecasts: list[Any] = [[] for _choice in choices]
    if hints != Hints.NONE:
        forecasts = run_in_pool(PREVIEWS, _forecasts, state.game.stored_rules, question, hints)
    return [
        OptionOut(
            number=number,
            text=text.move_in_words(rules, choice).render(gettext),
            choice=choice,
            forecasts=own,
        )
        for number, (choice, own) in enumerate(zip(choices, forecasts, strict=True))
    ]


def _forecasts(stored_rules: str, question: PreviewRequest, hints: Hints) -> list[Any]:
    options = previewer_for(stored_rules).answer(question)
    return [as_hinted(option, hints)["forecasts"] for option in options]


def _jobs(trial: Trial) -> dict[str, Any]:
    return dict(zip(USERS, map(asdict, (trial.heavy, *trial.lights)), strict=False))


def _message(message: dict[str, Any]) -> Phrase:
    values = {"seat": message["role"], "round": message["round"], "text": message["text"]}
    if message["round"] == PRACTICE:
        return _("In the practice round, %(seat)s wrote in the chat: “%(text)s”", **values)
    return _("In round %(round)s, %(seat)s wrote in the chat: “%(text)s”", **values)

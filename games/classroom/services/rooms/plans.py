"""What a class's room is to play and ask, apart from any student. A room is made from one."""

from typing import Annotated, Any, Literal

from django.db import transaction
from pydantic import BaseModel, Field

from games.accounts.models import Visitor
from games.classroom import codes
from games.classroom.lesson_cache import PartSetup
from games.classroom.models import Part, QuestionSet, Room
from server_sim.lessons.lesson import MoveSeconds, Prose
from server_sim.lessons.questions import Questions
from server_sim.play.hints import Hints
from server_sim.schema import Name

MAX_PARTS = 100
MAX_QUESTION_SETS = 200


class PlannedQuestions(BaseModel):
    """`part` is a place among the plan's parts, from 0."""

    part: Annotated[int, Field(ge=0)]
    is_after: bool
    asked: Questions


class RoomSettings(BaseModel):
    title: Name
    keywords: Prose
    move_seconds: MoveSeconds | None
    has_own_timer: bool
    hints: Hints
    is_lockstep: bool
    rematches: bool
    has_chat: bool
    asks_student_id: bool


class RoomPlan(BaseModel):
    version: Literal[1] = 1
    settings: RoomSettings
    # Each with the note for the teacher.
    parts: Annotated[list[tuple[PartSetup, Prose]], Field(min_length=1, max_length=MAX_PARTS)]
    questions: Annotated[list[PlannedQuestions], Field(max_length=MAX_QUESTION_SETS)]


def plan_of(room: Room) -> RoomPlan:
    parts = list(room.parts_worth_listing())
    places = {part.pk: place for place, part in enumerate(parts)}
    return RoomPlan(
        settings=RoomSettings.model_validate(room, from_attributes=True),
        parts=[(part.setup, part.note) for part in parts],
        questions=[
            PlannedQuestions(part=places[each.part_id], is_after=each.is_after, asked=each.asked)
            for each in room.question_sets.filter(part__in=parts).order_by("number")
        ],
    )


@transaction.atomic
def create_room(owner: Visitor, plan: RoomPlan, seed: int, **more: Any) -> Room:
    settings = plan.settings.model_dump(mode="json")
    room = Room.objects.create(
        **owner.as_owner(), **settings, code=unused_code(), seed=seed, **more
    )
    parts = Part.objects.bulk_create(
        Part(room=room, number=number, contents=setup.to_json(), note=note)
        for number, (setup, note) in enumerate(plan.parts, start=1)
    )
    QuestionSet.objects.bulk_create(
        QuestionSet(
            room=room,
            number=number,
            part=parts[each.part],
            is_after=each.is_after,
            contents=each.asked.model_dump(mode="json"),
        )
        for number, each in enumerate(plan.questions, start=1)
    )
    return room


def unused_code() -> str:
    """Codes are never reused, so an old link cannot lead into a new class."""
    return codes.new_code(
        codes.ROOM_CODE_LENGTH, lambda code: Room.objects.filter(code=code).exists()
    )

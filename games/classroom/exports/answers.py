"""A room's questions and answers, as a table and in its JSON export."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ConfigDict, FailFast, Field

from games.classroom.exports.rounds import COLUMNS
from games.classroom.models import Answer, BaseAnswer, Part, QuestionSet, Room
from games.core.batches import insert_in_batches
from games.exports.tables import ExportTable
from server_sim.lessons.questions import Question, Questions
from server_sim.lessons.questions.question import MAX_REFLECTION_LENGTH

ABOUT_AN_ANSWER = {
    "kind": "check, prediction, poll, quiz, reflection or consent. A first guess is a poll",
    "question": "The question",
    "answer": "The option that was picked, or the text that was written",
    "is_right": "1 or 0 for a question that has a right answer. Only a quiz is graded",
    "answered_at": "When, in UTC",
}
ANSWERS = {
    "part": COLUMNS["part"],
    "asked": "before or after that lesson",
    "player_id": "The student's number in this room",
    "nickname": "The student's nickname",
    **ABOUT_AN_ANSWER,
}


def cells_of(question: Question, answer: BaseAnswer) -> list[object]:
    """In the order of `ABOUT_AN_ANSWER`."""
    given = answer.text if answer.choice is None else str(question.options[answer.choice])
    is_right = answer.choice in question.right if question.right else None
    return [question.kind.value, str(question.text), given, is_right, answer.answered_at]


def table(room: Room, names: Mapping[int, str]) -> ExportTable:
    numbers = {pk: number for number, pk in enumerate(names, start=1)}

    def rows() -> Iterator[list[object]]:
        for each in room.question_sets.exclude(opened_at=None).select_related("part"):
            for answer in each.answers.order_by("question", "player"):
                yield [
                    *(each.part.number, "after" if each.is_after else "before"),
                    *(numbers[answer.player_id], names[answer.player_id]),
                    *cells_of(each.asked.questions[answer.question], answer),
                ]

    return ExportTable(ANSWERS, rows)


class ArchivedAnswer(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    question: Annotated[int, Field(ge=0)]
    choice: int | None
    text: Annotated[str, Field(max_length=MAX_REFLECTION_LENGTH, pattern=r"^[^\x00]*$")]
    is_picked: bool
    answered_at: AwareDatetime

    def columns(self, asked: Questions) -> dict[str, object]:
        """Raises `LookupError` if it does not fit the questions."""
        question = asked.questions[self.question]
        if self.choice is not None and self.choice not in range(len(question.options)):
            raise LookupError
        own = self.model_dump(include=set(ArchivedAnswer.model_fields))
        return own | {"is_right": question.mark(self.choice)}


class _RoomsAnswer(ArchivedAnswer):
    player_id: int


class ArchivedSet(BaseModel):
    part: Annotated[int, Field(ge=1)]
    is_after: bool
    asked: Questions
    opened_at: AwareDatetime
    answers: Annotated[list[_RoomsAnswer], FailFast()]


def archived(room: Room) -> list[ArchivedSet]:
    sets = room.question_sets.exclude(opened_at=None).select_related("part")
    return [
        ArchivedSet.model_validate(
            {
                # Questions about a lesson that was never played go with the last one that was.
                "part": min(each.part.number, room.part_number),
                "is_after": each.is_after or each.part.number > room.part_number,
                "asked": each.asked,
                "opened_at": each.opened_at,
                "answers": list(each.answers.order_by("pk")),
            }
        )
        for each in sets
    ]


def restore(parts: list[Part], sets: list[ArchivedSet], new_ids: Mapping[int, int]) -> None:
    for number, each in enumerate(sets, start=1):
        row = QuestionSet.objects.create(
            room=parts[0].room,
            number=number,
            part=parts[each.part - 1],
            is_after=each.is_after,
            contents=each.asked.model_dump(mode="json"),
            opened_at=each.opened_at,
            closed_at=timezone.now(),
        )
        answers = (
            Answer(question_set=row, player_id=new_ids[a.player_id], **a.columns(each.asked))
            for a in each.answers
        )
        insert_in_batches(Answer, answers)

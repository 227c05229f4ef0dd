import pytest

from server_sim import InputError
from server_sim.lessons.questions import Questions, WrittenQuestion, questions_around
from tests.support.lessons import LESSONS, edited


def right_answer(question):
    return " / ".join(str(question.options[at]) for at in question.right)


@pytest.mark.parametrize("slug", LESSONS)
def test_each_lesson_has_a_check_a_prediction_and_two_questions_that_are_asked_twice(slug):
    before, after = (each.questions for each in questions_around(LESSONS[slug]))
    assert [each.kind for each in before] == ["check", "prediction", "poll", "poll"]
    assert [each.subject for each in before[2:]] == [each.subject for each in after]
    assert not any(each.right or each.explanation for each in before[2:])
    for question in (*before[:2], *after):
        assert 0 < len(question.right) < len(set(map(str, question.options)))
        assert question.explanation


@pytest.mark.parametrize(("cores", "heavy"), [(32, 32), (48, 64)])
def test_the_check_follows_the_size_of_the_server(cores, heavy):
    check = questions_around(edited("open-server", server__cores=cores))[0].questions[0]
    assert f"A starts {heavy} workers, and B starts 16 workers" in str(check.text)
    assert right_answer(check) == f"{cores * 16 / (heavy + 16):.1f} cores"


def test_a_quiz_answer_changes_when_an_edit_changes_the_theory():
    def quiz(lesson):
        return right_answer(questions_around(lesson)[1].questions[0])

    assert quiz(LESSONS["bigger-server"]) != "All of it"
    assert quiz(edited("bigger-server", light__work=1)) == "All of it"


def test_a_copy_that_lacks_the_lever_of_its_question_gets_a_general_one():
    quiz = questions_around(edited("bigger-server", levers=[]))[1].questions[0]
    assert "points that they score together" in str(quiz.text)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"kind": "quiz", "options": ["a", "b"]}, "mark the right answer"),
        ({"kind": "poll", "options": ["a"]}, "at least two answers"),
        ({"kind": "poll", "options": ["a", "a"]}, "two of the answers are the same"),
        ({"kind": "reflection", "options": ["a", "b"]}, "no answers to pick"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        WrittenQuestion.parse({"text": "?"} | written)


def test_a_teachers_text_is_stored_as_it_was_typed():
    text = "100% of %(name)s <b>"
    stored = Questions.of([WrittenQuestion(kind="reflection", text=text)]).model_dump_json()
    assert str(Questions.model_validate_json(stored).questions[0].text) == text

"""The questions on a student's phone in class. The game's page fetches this panel."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from frontend.forms.questions import AnswerForm
from frontend.presenters import questions
from frontend.responses import reason_for
from frontend.visitors import visitor_of
from games.classroom.queries import question_sets
from games.classroom.services.questions import answering
from games.classroom.services.students import joining
from server_sim.errors import RefusedError
from server_sim.lessons.questions import Kind


@never_cache
def panel(request: HttpRequest, uid: UUID) -> HttpResponse:
    room = joining.room_with_id(uid)
    if not (room and (player := joining.player_in(room, visitor_of(request)))):
        raise Http404
    form, error, just_answered = AnswerForm(request.POST or None), "", None
    if form.is_valid():
        try:
            answering.answer(player, *form.answer())
            just_answered = form.cleaned_data["question"]
        except RefusedError as refusal:
            error = reason_for(refusal)
    if (shown := question_sets.on_screen(room)) is None:
        return HttpResponse()
    own = {each.question: each for each in shown.answers.filter(player=player)}
    cards = [
        questions.card(
            question,
            own.get(place),
            reveals=bool(place in own or shown.closed_at) and answering.may_reveal(shown, question),
        )
        | {"place": place}
        for place, question in enumerate(shown.asked.questions)
    ]
    checked = (c for c in cards if c["place"] == just_answered and c["kind"] == Kind.CHECK)
    context = {
        "set": shown,
        "cards": cards,
        "feedback": next(checked, None),
        "next": None if shown.closed_at else next((c for c in cards if c["given"] is None), None),
        "error": error,
        "typed": form.data.get("text", "") if error else "",
    }
    return render(request, "components/question_panel.html", context)

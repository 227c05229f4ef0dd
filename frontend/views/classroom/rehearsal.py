"""Before class: does this server keep up with that many students?"""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from frontend.forms.number_fields import WholeNumberField
from frontend.responses import reason_for
from games.classroom.run_kinds.rehearsal import RehearsalParameters
from games.classroom.services import rehearsals
from games.experiments import runs
from games.rehearsal.measurements import MAX_PLAYERS
from server_sim.errors import RefusedError

ROUNDS = 3
KEEPS_UP_MS = 500


class RehearsalForm(forms.Form):
    players = WholeNumberField(label=_("Students"), min_value=1, max_value=MAX_PLAYERS)
    spread = WholeNumberField(
        label=_("Seconds in which all move"),
        help_text=_("A real class takes ten or more. Three is a hard test."),
        min_value=1,
        max_value=60,
    )


@never_cache
@login_required
def page(request: HttpRequest) -> HttpResponse:
    teacher = request.user.pk or 0
    run = rehearsals.latest(teacher)
    if "cancel" in request.POST:
        runs.cancel(run.pk if run else 0)
        return redirect("rehearsal")
    asked = runs.parameters_of(run) if run else RehearsalParameters(teacher=teacher)
    initial = {"players": asked.players, "spread": round(asked.spread)}
    form = RehearsalForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            rehearsals.begin(
                RehearsalParameters(teacher=teacher, rounds=ROUNDS, **form.cleaned_data)
            )
        except RefusedError as refusal:
            form.add_error(None, reason_for(refusal))
        else:
            return redirect("rehearsal")
    found = runs.result_of(run) if run and run.is_complete else None
    keeps_up = found and found.p95_ms < KEEPS_UP_MS and found.moves_stored == found.moves_sent
    context = {"form": form, "run": run, "asked": initial, "found": found, "keeps_up": keeps_up}
    return render(request, "pages/rehearsal.html", context)

"""What an administrator says about their server, and about a change that they have made to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from zlib import crc32

from django import forms
from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy

from frontend.forms.logs import field_of
from frontend.forms.number_fields import NumberField
from games.core.validation import as_field_errors
from games.logs.run_kinds.survey import Survey
from server_sim.traces import AdviceRequest, Setup, read_scontrol
from server_sim.traces.advice.follow_up import check_can_follow_up
from server_sim.traces.advice.request import (
    ALL_FAMILIES,
    Model,
    OwnRule,
    model_of,
    what_the_log_lacks,
)
from server_sim.traces.advice.warnings import cores_in_words
from server_sim.traces.log import ReadReport
from server_sim.traces.setup import SCONTROL_COMMAND, PartitionSize

_SERVER = {
    "sharing": ("cores", "memory_gb", "fair_share"),
    "queue": ("cores", "gpus", "backfilling", "fair_share", "max_cores_per_user"),
}
_WEIGHING = {
    "sharing": ("heavy_count", "gaming_factor", "light_weight", "on_demand_price"),
    "queue": ("heavy_count", "light_weight"),
}
_ANSWERS = [
    ("", gettext_lazy("I am not sure")),
    ("true", gettext_lazy("Yes")),
    ("false", gettext_lazy("No")),
]


def _whole_number(label: Any, help_text: Any = "", placeholder: object = "") -> NumberField:
    widget = forms.TextInput({"inputmode": "numeric", "placeholder": placeholder})
    return NumberField(label=label, help_text=help_text, required=False, widget=widget)


def _yes_or_no(label: Any, help_text: Any = "") -> forms.Field:
    return forms.ChoiceField(label=label, help_text=help_text, choices=_ANSWERS, required=False)


def _rules_for(account: ReadReport, model: Model) -> list[str]:
    return [
        name
        for name in ALL_FAMILIES
        if model_of(name) == model
        and name not in ("linux", "current")
        and not what_the_log_lacks(name, account)
    ]


def rule_fields(names: Iterable[str], model: Model) -> tuple[forms.Field, forms.Field]:
    hints = {
        "sharing": gettext("The cores, workers, GB or nice, if the rule has one."),
        "queue": gettext("The cores, GPUs, hours or per cent, if the rule has one."),
    }
    choices = [("", "–"), *((name, ALL_FAMILIES[name].title.render(gettext)) for name in names)]
    rule = forms.ChoiceField(label=gettext("Rule"), choices=choices, required=False)
    return rule, _whole_number(gettext("Its value"), hints[model])


class QuestionForm(forms.Form):
    model = forms.CharField(widget=forms.HiddenInput, required=False)
    half_life_days = forms.FloatField(widget=forms.HiddenInput, required=False)
    backfilling = _yes_or_no(
        gettext_lazy("Does it backfill?"), gettext_lazy("Slurm does by default.")
    )
    fair_share = _yes_or_no(gettext_lazy("Does it have fair share?"))
    max_cores_per_user = _whole_number(
        gettext_lazy("Most cores for a user"), gettext_lazy("Empty: no limit.")
    )
    shared_nodes = forms.CharField(
        label=gettext_lazy("Partitions that share their nodes"),
        help_text=gettext_lazy(
            "Such as: short, long; gpu, test. Each group gets its largest size."
        ),
        required=False,
        max_length=10_000,
    )
    scontrol = forms.CharField(
        label=SCONTROL_COMMAND,
        help_text=gettext_lazy(
            "Paste what that prints. It overrides your answers above. Only the scheduler, the "
            "priorities and the partitions’ sizes are kept."
        ),
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        required=False,
    )

    def __init__(
        self, survey: Survey, model: Model, earlier: AdviceRequest | None, data: Any
    ) -> None:
        assert survey.account is not None
        account = self._account = survey.account
        self._model, self.is_for_a_queue = model, model == "queue"
        stated = account.cores if account.cores_from == "file" else None
        asked = earlier or AdviceRequest(cores=stated, memory_gb=account.memory_gb)
        super().__init__(data, initial=_shown(asked) | {"model": model})
        own = (key for key in (*_SERVER[model], *_WEIGHING[model]) if key not in self.fields)
        self.fields |= {key: field_of(AdviceRequest, key) for key in own}
        self.fields["own_name"], self.fields["own_value"] = rule_fields(
            _rules_for(account, model), model
        )
        self.fields["cores"].widget.attrs["placeholder"] = account.cores
        if not stated:
            self.fields["cores"].help_text = cores_in_words(account).render(gettext)
        self._partitions: dict[str, str] = {}
        if self.is_for_a_queue and len(survey.pools) > 1:
            self._add_sizes(survey, asked.now.partitions)
        for key, has in (("memory_gb", account.has_memory), ("gpus", account.has_gpus)):
            if not has:
                self.fields.pop(key, None)

    def _add_sizes(self, survey: Survey, earlier: Sequence[PartitionSize]) -> None:
        del self.fields["cores"], self.fields["gpus"]
        for pool in (each for each in survey.pools if each.name):
            self._partitions[key := f"size_{crc32(pool.name.encode())}"] = pool.name
            known = next((each for each in earlier if pool.name in each.names), None)
            label = {"name": pool.name}
            self.fields[key] = _whole_number(gettext("%(name)s: cores") % label, "", pool.cores)
            if known:
                self.initial.update({key: known.cores, f"{key}_gpus": known.gpus})
            if pool.gpus:
                gpus = _whole_number(gettext("%(name)s: GPUs") % label, "", pool.gpus)
                self.fields[f"{key}_gpus"] = gpus
        groups = ([n for n in each.names if n in self._partitions.values()] for each in earlier)
        self.initial["shared_nodes"] = "; ".join(", ".join(own) for own in groups if len(own) > 1)

    def server(self) -> list[forms.BoundField]:
        return [self[key] for key in _SERVER[self._model] if key in self.fields]

    def sizes(self) -> list[forms.BoundField]:
        return [self[key] for key in self.fields if key.startswith("size_")]

    def weighing(self) -> list[forms.BoundField]:
        return [self[key] for key in _WEIGHING[self._model]]

    def clean(self) -> None:
        if self.errors:
            return
        typed = {key: value or None for key, value in self.cleaned_data.items()}
        given = {key: typed.get(key) for key in AdviceRequest.model_fields}
        given |= {"model": self._model, "now": self._setup(typed)}
        with as_field_errors(otherwise="own_value", value="own_value"):
            name, value = typed["own_name"], typed["own_value"]
            given["own_rule"] = name and OwnRule.parse({"name": name, "value": value})
        with as_field_errors(self.fields, own_rule="own_value"):
            self.question = AdviceRequest.parse(given)
            self.question.check_fits(self._account)

    def _setup(self, typed: dict[str, Any]) -> Setup:
        said = {key: typed.get(key) for key in Setup.model_fields}
        said["partitions"] = list(self._sizes(typed))
        if typed["scontrol"]:
            with as_field_errors(otherwise="scontrol"):
                pasted = read_scontrol(typed["scontrol"])
            said |= {
                key: own for key in pasted.model_fields_set if (own := getattr(pasted, key)) != ()
            }
        with as_field_errors(self.fields):
            return Setup.parse(said)

    def _sizes(self, typed: dict[str, Any]) -> Iterator[PartitionSize]:
        keys = {name.casefold(): key for key, name in self._partitions.items()}
        said = (re.findall(r"[^\s,]+", each) for each in (typed["shared_nodes"] or "").split(";"))
        groups = [[name.casefold() for name in group] for group in said if group]
        if unknown := [name for group in groups for name in group if name not in keys]:
            cause = gettext("The log has no job in: %(names)s.") % {"names": unknown[0]}
            raise forms.ValidationError({"shared_nodes": cause})
        alone = ([name] for name in keys if not any(name in group for group in groups))
        for group in (*groups, *alone):
            sizes = [self._size(keys[name], typed) for name in group]
            cores, gpus = (max(getattr(s, key) or 0 for s in sizes) for key in ("cores", "gpus"))
            if cores or gpus or len(group) > 1:
                names = tuple(size.names[0] for size in sizes)
                yield PartitionSize(names=names, cores=cores or None, gpus=gpus or None)

    def _size(self, key: str, typed: dict[str, Any]) -> PartitionSize:
        size = {"cores": typed[key], "gpus": typed.get(f"{key}_gpus")}
        with as_field_errors(cores=key, gpus=f"{key}_gpus"):
            return PartitionSize.parse(size | {"names": [self._partitions[key]]})


def _shown(asked: AdviceRequest) -> dict[str, Any]:
    keys = {key for each in (*_SERVER.values(), *_WEIGHING.values()) for key in each}
    values = {key: getattr(asked.now if key in Setup.model_fields else asked, key) for key in keys}
    if len(sizes := asked.now.partitions) == 1:
        values |= {"cores": asked.cores or sizes[0].cores, "gpus": asked.gpus or sizes[0].gpus}
    shown = {
        key: str(own).lower() if isinstance(own, bool) else number_format(f"{own:.10g}")
        for key, own in values.items()
        if own is not None
    }
    if own := asked.own_rule:
        shown |= {"own_name": own.name, "own_value": str(own.value or "")}
    return shown | {"half_life_days": asked.now.half_life_days}


class ChangeForm(forms.Form):
    """With a valid form, `rule` is the change."""

    prefix = "change"

    def __init__(self, survey: Survey, model: Model, other_logs: Any, data: Any) -> None:
        super().__init__(data, use_required_attribute=False)
        account, self._usage = survey.account, survey.usage
        assert account is not None
        self.fields["name"], self.fields["value"] = rule_fields(_rules_for(account, model), model)
        self.fields["name"].label, self.fields["name"].required = gettext("The new rule"), True
        self.fields["changed_on"] = forms.DateField(
            label=gettext("The first day with it"),
            widget=forms.DateInput({"type": "date"}),
            required=False,
        )
        if other_logs.exists():
            self.fields["other_log"] = forms.ModelChoiceField(
                other_logs,
                label=gettext("Or a log from the other side of the change"),
                to_field_name="uid",
                empty_label="–",
                required=False,
            )

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        if bool(typed["changed_on"]) == bool(typed.get("other_log")):
            either = gettext("Give either a date or another log.")
            self.add_error(
                "changed_on", either if "other_log" in typed else gettext("Give a date.")
            )
        elif typed["changed_on"] and self._usage and (origin := self._usage.origin):
            ends = (origin, origin + self._usage.seconds)
            first, last = (datetime.fromtimestamp(each, UTC).date() for each in ends)
            if not first < typed["changed_on"] <= last:
                cause = gettext("The log runs from %(first)s to %(last)s.")
                self.add_error("changed_on", cause % {"first": first, "last": last})
        with as_field_errors(["value"], otherwise="value"):
            self.rule = OwnRule.parse({"name": typed["name"], "value": typed["value"] or None})

    def question_with(self, question: AdviceRequest) -> AdviceRequest | None:
        """Or None, with the reason among its errors."""
        changed = question.model_copy(update={"own_rule": self.rule})
        try:
            with as_field_errors(otherwise="name"):
                check_can_follow_up(changed)
        except forms.ValidationError as error:
            self.add_error(None, error)
            return None
        return changed

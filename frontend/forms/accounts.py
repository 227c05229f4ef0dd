from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from frontend.rates import WRONG_PASSWORDS


class FirstTeacherForm(UserCreationForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = ""
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["password2"].help_text = ""

    class Meta:
        model = User
        fields = ["username"]


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        # Counted by address as well, so that a student's guesses cannot lock the teacher out.
        address = self.request.META.get("REMOTE_ADDR") if self.request else ""
        who = f"{address} {self.cleaned_data.get('username')}"
        if WRONG_PASSWORDS.is_spent(who):
            raise ValidationError(_("Too many wrong passwords. Try again in five minutes."))
        try:
            return super().clean()
        except ValidationError:
            WRONG_PASSWORDS.spend(who)
            raise


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=80)

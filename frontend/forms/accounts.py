import logging
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from frontend import throttling
from frontend.visitors import address_of

logger = logging.getLogger(__name__)


class _WithShortHints(forms.BaseForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            hint = _("At least 8 characters, and not a common one.")
            field.help_text = hint if name.endswith("password1") else ""
        if "username" in self.fields:
            self.fields["username"].help_text = _("One word, with no spaces.")


class NewTeacherForm(_WithShortHints, auth.UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]


class NewPasswordForm(_WithShortHints, auth.SetPasswordForm):  # type: ignore[type-arg]
    pass


class ChangePasswordForm(_WithShortHints, auth.PasswordChangeForm):
    def clean_old_password(self) -> str:
        who = f"changing {self.user.pk}"
        if throttling.WRONG_PASSWORDS.is_spent(who):
            raise _too_many()
        try:
            return super().clean_old_password()
        except ValidationError:
            throttling.WRONG_PASSWORDS.spend(who)
            raise


class SignInForm(auth.AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        counts = throttling.password_rate_limits(
            self.request, self.cleaned_data.get("username", "")
        )
        if any(rate.is_spent(who) for rate, who in counts):
            raise _too_many()
        try:
            return super().clean()
        except ValidationError:
            for rate, who in counts:
                rate.spend(who)
            # Without the name, which is now and then a password typed in the wrong field.
            address = address_of(self.request)
            logger.info("A sign-in from %s failed", address, extra={"address": address})
            self._explain_a_suspension()
            raise

    def _explain_a_suspension(self) -> None:
        """Only to someone who knows the password."""
        suspended = User.objects.filter(is_active=False, username=self.cleaned_data.get("username"))
        if any(each.check_password(self.cleaned_data.get("password", "")) for each in suspended):
            cause = _("This account has been suspended. Ask an administrator to let you back in.")
            raise ValidationError(cause)


class InvitationForm(forms.Form):
    label = forms.CharField(
        label=_("Who is it for?"), help_text=_("They choose their own username."), max_length=80
    )
    is_administrator = forms.BooleanField(
        label=_("Administrator"),
        help_text=_("Manages the teachers, and can open every room under Admin."),
        required=False,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=80)


def _too_many() -> ValidationError:
    return ValidationError(_("Too many wrong passwords. Try again in five minutes."))

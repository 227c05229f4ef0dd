from django import forms


class AnswerForm(forms.Form):
    """`asked` is the number of a room's questions, or the place of a task of homework."""

    asked = forms.IntegerField(min_value=0, max_value=1000)
    question = forms.IntegerField(min_value=0, max_value=1000)
    choice = forms.IntegerField(required=False)
    text = forms.CharField(required=False)

    def answer(self) -> tuple[int, int, int | None, str]:
        given = self.cleaned_data
        return given["asked"], given["question"], given["choice"], given["text"]

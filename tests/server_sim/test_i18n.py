from server_sim.i18n import numeral, percent, phrase, wording

DANISH = {"1,234.5": "1.234,5", "%(number)s%%": "%(number)s %%"}


def in_danish(sentence):
    return sentence.render(lambda text: DANISH.get(text, text))


def test_numbers_take_the_readers_format_and_other_text_is_left_alone():
    sentence = phrase(
        "%(a)s %(b)s %(c)s %(d)s", a=numeral(3200.456), b=0.25, c=percent(0.5), d="1.5"
    )
    assert str(sentence) == "3,200.46 0.25 50% 1.5"
    assert in_danish(sentence) == "3.200,46 0,25 50 % 1.5"


def test_a_number_that_rounds_to_nothing_has_no_sign():
    assert [numeral(-0.001), numeral(100, 0), numeral(-1.5)] == ["0", "100", "−1.5"]


def test_a_teachers_words_are_never_a_template():
    assert str(phrase("“%(name)s”", name=wording("50% %(x)s"))) == "“50% %(x)s”"

import json

import yaml

from tests.games.cli.test_solve import call, printed


def test_the_check_gives_each_claim_with_its_evidence():
    [lesson] = printed("lessons", "--check", "Escalation")["lessons"]
    assert (lesson["slug"], lesson["holds"]) == ("escalation", True)
    assert lesson["claim"].startswith("Asking for more always pays")
    assert "1.6 at the top and 1.8" in lesson["evidence"][-1]
    assert len(printed("lessons")["lessons"]) == 18


def test_an_exported_lesson_can_be_edited_and_checked(tmp_path):
    lesson = json.loads(call("lessons", "--export", "shutdown").stdout)
    lesson["rules"]["continue_chance"] = "0,2"
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(lesson))
    ended = call("lessons", "--check", tmp_path / "mine.yaml")
    assert ended.exit_code == 1
    assert "Against it: If failing to punish" in ended.stdout


def test_bad_input_names_file_place_and_cause(tmp_path):
    (tmp_path / "mine.json").write_text('{"rules": {}, "storey": ""}')
    ended = call("lessons", tmp_path / "mine.json")
    assert ended.exit_code == 2
    assert "mine.json: storey: unknown key; did you mean “story”?" in ended.stderr
    assert "did you mean “be-nice”?" in call("lessons", "benice").stderr

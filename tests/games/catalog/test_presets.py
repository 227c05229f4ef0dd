from django.core.management import call_command

from games.catalog.models import Lesson, Policy, PolicySet, Server
from games.catalog.presets import load_presets
from server_sim.policies import policy_kinds
from tests.support.lessons import LESSONS


def test_every_kind_of_policy_is_a_lever_in_some_preset(lesson):
    levers = [lever for each in PolicySet.objects.all() for lever in each.as_levers()]
    kinds = {lever["policy"].kind for lever in levers}
    assert kinds | {lever.policy.kind for lever in lesson.rules().levers} == set(policy_kinds())


def test_loading_again_keeps_a_teachers_edits(lesson):
    Server.objects.update(cores=48)
    lesson.levers.remove(Policy.objects.get(slug="cap"))
    load_presets()
    rules = Lesson.objects.get(pk=lesson.pk).rules()
    assert (rules.server.cores, len(rules.levers)) == (48, 7)


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_a_story_from_an_earlier_release_is_reworded_but_an_edited_one_is_kept(lesson):
    earlier = (
        "A has a long job and B a short one, and both want to be done soon. A can start its job "
        "with a high nice value, which lets others go first."
    )
    Lesson.objects.filter(slug="be-nice").update(story=earlier)
    Lesson.objects.filter(slug="memory").update(story="My own")
    load_presets()
    stories = dict(Lesson.objects.values_list("slug", "story"))
    assert (stories["be-nice"], stories["memory"]) == (LESSONS["be-nice"].story, "My own")

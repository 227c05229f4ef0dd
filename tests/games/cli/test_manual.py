"""The manual's commands, page by page, in a folder with the files that they name."""

import json
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
import yaml
from click.testing import CliRunner

from games.cli import main
from server_sim.labs.acela import samples
from tests.support.logs import TWO_USERS
from tests.support.manual import PAGES, ROOT, blocks, write_plugin
from tests.support.queue_logs import queue_log

# The tests in `served` run these.
NEED_A_DATABASE = {"serve", "backup"}


# What each command must print, as a pattern, or as a check of its JSON. A new one needs an entry.
EXPECTED = {
    "simulate examples/two-users.yaml": r"A +110 .*\n +B +40 ",
    "--plugin mine.py simulate examples/two-users.yaml": r"A +110 .*\n +B +40 ",
    "simulate examples/batch-queue.yaml": r"wide +45 +70 .*\n +padded +60 +90 .*\n +short +0 +35 ",
    "solve b-needs": r"4 +2 +3.2, 2 [\s\S]*Extreme equilibria: 2",
    "solve --scenario examples/two-users.yaml": r"32 nice 19 +10\*, 0 [\s\S]*Extreme equilibria",
    "trigger --cooperate 2 --deviate 3.2 --punish 0 --rounds 2": r"deters +0.421954\n.* 0.375\n",
    "lessons": r"\A(\S+ +A B.* \d+ min .*\n){18}\Z",
    "lessons --check": r"\A(\S+: holds\n(  .*\n)+\n?){18}\Z",
    "lessons --export memory": lambda lesson: lesson["slug"] == "memory",
    "lessons --check mine.json --json": lambda found: (
        [(each["slug"], each["holds"]) for each in found["lessons"]] == [("memory", True)]
    ),
    "replay --sample": r"From 1,559 of 1,559 jobs[\s\S]*Recommended: Fair share",
    "replay jobs.txt --cores 64": r"From 3 of 3 jobs .* on 64 cores[\s\S]*Best for this short",
    "replay jobs.txt --cores 64 --try core_cap=32": r"Your rule: Core cap, 32 cores for each user",
    "replay jobs.txt --cores 32 --deploy Fair share --deploy-on rstudio --scripts rule": (
        r"Put it on your server \(RStudio Server\): Fair share"
    ),
    "did-it-work sacct.txt --on 2026-03-30 --rule Fair share with backfilling": (
        r"Predicted with the rule +3 min +4.6 h\nObserved +3 min +4.6 h"
    ),
    "advise --core-hours 8 --worker-memory-gb 0.1 Rscript fit.R": (
        r"Use \d+ workers?[\s\S]*MC_CORES=\d+ .*Rscript fit.R"
    ),
    "replay -": r"From 6 of 6 jobs",
    "lab clasp evaluate": r"\n2.5 +5\.00% +0\.45\d+ +0\.4491 ",
    "lab clasp train --seed 1 --save mine.json": r"\n2.5 +[45]\.\d% +0\.4[45]\d ",
    "lab clasp evaluate --model mine.json --json": lambda found: (
        found["target"] == 0.05 and "clasp" in {row["method"] for row in found["results"]}
    ),
    "lab acela plan --input history.csv --pending pending.csv --window-minutes 90 "
    "--save model.json": r"\d+ of 109 tasks fit in a window of 90 minutes",
    "lab acela plan --model model.json --pending tomorrow.csv --json": lambda found: (
        (found["window_minutes"], len(found["plan"])) == (120, 109)
    ),
}


def lines_of(page):
    lines = (line for block in blocks("sh", [page]) for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.strip()]


def command_in(words):
    """The command that they name, and the words after it."""
    command, words = main, words[2:] if words[:1] == ["--plugin"] else words
    while words and isinstance(command, click.Group) and words[0] in command.commands:
        command, words = command.commands[words[0]], words[1:]
    return command, words


@pytest.fixture
def folder(tmp_path, monkeypatch, unplug):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write_plugin(tmp_path)
    files = {"jobs.txt": TWO_USERS.encode(), "history.csv": samples.history_file(4)}
    files["older.txt"] = TWO_USERS.replace("03-02", "03-01").encode()
    files["sacct.txt"] = queue_log(then="fair_share").encode()
    files["pending.csv"] = files["tomorrow.csv"] = samples.pending_file()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def done():
    """Some stand on two pages."""
    return set()


def has_commands(page):
    return any(words[0] in ("server-sim", "cat") for words in lines_of(page))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(has_commands, PAGES)), ids=lambda page: page.name)
def test_each_command_prints_its_answer(page, folder, done):
    for words in lines_of(page):
        given, output = None, None
        if words[0] == "cat":
            names, words = words[1 : words.index("|")], words[words.index("|") + 1 :]
            given = b"".join(Path(name).read_bytes() for name in names)
        if ">" in words:
            words, output = words[: words.index(">")], Path(words[-1])
        if words[0] != "server-sim" or NEED_A_DATABASE & {*words} or tuple(words) in done:
            continue
        ended = CliRunner().invoke(main, words[1:], input=given, catch_exceptions=False)
        assert ended.exit_code == 0, (words, ended.stderr)
        if isinstance(expected := EXPECTED[" ".join(words[1:])], str):
            assert re.search(expected, ended.stdout), (words, ended.stdout)
        else:
            assert expected(json.loads(ended.stdout)), (words, ended.stdout)
        done.add(tuple(words))
        if output:
            output.write_text(ended.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_mentioned_has_its_flags(page):
    for mention in re.findall(r"(?<!tag )server-sim ([a-z][^`#'&>|\n]*)", page.read_text()):
        command, rest = command_in(mention.split())
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert command is not main, mention
        assert command.name == "manage" or {w for w in rest if w[:2] == "--"} <= flags, mention


def test_lines_that_are_not_run_name_what_exists():
    lines = [words for page in PAGES for words in lines_of(page)]
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    for words in lines:
        if words[0] == "make":
            assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text()
        if words[:2] == ["docker", "compose"]:
            named = words[3 : words.index("sh") if "sh" in words else None]
            assert {each for each in named if each[0] != "-"} <= services.keys()
        assert all((ROOT / each).exists() for each in words if each.startswith("deploy/"))

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server_sim import InputError, Scenario, load_scenario
from server_sim.io.documents import MAX_BYTES, parse_document

CLEAN = {
    "server": {"cores": 32, "scheduler": "per_user"},
    "actors": [{"name": "Søren", "work": 3200, "workers": 8, "worker_memory_gb": 0.5}],
}
JSON = json.dumps(CLEAN, ensure_ascii=False, indent=1)
YAML = """server: {cores: 32, scheduler: per_user}
actors:
  - name: Søren
    work: 3200
    workers: 8
    worker_memory_gb: 0.5
"""
TOML = """[server]
cores = 32
scheduler = "per_user"
[[actors]]
name = "Søren"
work = 3200
workers = 8
worker_memory_gb = 0.5
"""


@pytest.fixture
def load(tmp_path):
    def load(content, name="scenario.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_scenario(tmp_path / name)

    return load


@pytest.mark.parametrize(("text", "ending"), [(JSON, "json"), (YAML, "yml"), (TOML, "TOML")])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_every_format_reads_however_it_was_saved(load, text, ending, encoding):
    content = text.replace("\n", "\r\n").encode(encoding)
    assert load(content, f"s.{ending}") == load(content, "s.txt") == Scenario.parse(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("0.5", "0,5"),
        ("3200", "3 200"),
        ("3200", "3.200,0"),
        ("3200", "3.2e3"),
        ("workers: 8", "Workers: 08"),
        ("per_user", "Per User"),
        ("worker_memory_gb", "workerMemoryGb"),
        ("workers: 8", "workers: 8\n    nice:"),
    ],
)
def test_values_read_as_people_type_them(load, clean, typed):
    assert load(YAML.replace(clean, typed)) == Scenario.parse(CLEAN)


@pytest.mark.parametrize("text", [JSON, YAML, TOML])
def test_text_pasted_from_a_web_page_reads(load, text):
    pasted = f"```text\n{text}\n```\n".replace(" 32", "\N{NO-BREAK SPACE}32")
    assert load(pasted, "s.txt") == Scenario.parse(CLEAN)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.json", f"// mine\n{JSON}", "line 1, .* remove the comment"),
        ("s.json", JSON.replace("0.5", "0.5,"), "comma"),
        ("s.yaml", YAML.replace("  - ", "\t- "), "line 3, .* not tabs"),
    ],
)
def test_common_slips_of_syntax_are_named(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_a_name_that_yaml_would_take_for_false_stays_a_name(load):
    assert load(YAML.replace("Søren", "no")).actors[0].name == "no"


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("workers:", "wokers:", "actors[0].wokers: unknown key; did you mean “workers”?"),
        ("3200", "3,200", "actors[0].work: “3,200” could mean 3200 or 3.200"),
        ("3200", "nan", "actors[0].work: must be an ordinary number"),
        ("workers: 8", "workers: 2.5", "actors[0].workers: must be a whole number, not 2.5"),
        ("workers: 8", "workers: 8\n    workers: 9", "workers: is given twice"),
        ("cores: 32", "cores: 0", "server.cores: must be at least 1, not 0"),
        ("cores: 32", "cores: 32, when_memory_is_full: swap", "server.memory_gb: is needed"),
        ("actors:", "version: 2\nactors:", "version: is 2, but this release reads version 1"),
        ("work: 3200", "work: [3200", "line 5, column 12: not valid YAML"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, clean, typed, message):
    with pytest.raises(InputError) as raised:
        load(YAML.replace(clean, typed))
    assert str(raised.value).startswith(message)


def expanding_aliases():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 [1]", *levels])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.json", b" " * (MAX_BYTES + 1), "larger than 4 MB"),
        ("s.json", "[" * 100_000, "nested more than"),
        ("s.yaml", "[" * 500, "nested more than"),
        ("s.yaml", expanding_aliases(), "more than 500000 values"),
        ("s.xlsx", b"PK\x03\x04\x00\x00\x81\x8d", "not a text file"),
        ("s.json", "\n", "is empty"),
    ],
    ids=["size", "json depth", "yaml depth", "aliases", "binary", "empty"],
)
def test_files_past_a_limit_are_refused(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


@given(
    st.sampled_from([(JSON, "s.json"), (YAML, "s.yaml"), (TOML, "s.toml")]),
    st.integers(0, 120),
    st.integers(0, 5),
    st.text(max_size=4) | st.sampled_from(["!!int x", "&a *a", "<<: 1", "? [", "1e999", "null"]),
)
def test_a_damaged_file_is_refused_or_reads_as_a_valid_scenario(sample, at, cut, inserted):
    text, name = sample
    damaged = (text[:at] + inserted + text[at + cut :]).encode()
    with suppress(InputError):
        scenario = Scenario.parse(parse_document(damaged, name))
        assert Scenario.parse(scenario.to_json()) == scenario


def test_a_key_with_half_a_character_is_named_like_any_unknown_one():
    with pytest.raises(InputError, match=r"server\.\?: unknown key"):
        Scenario.parse({"server": {"cores": 1, "\ud800": 1}, "actors": []})


@pytest.mark.parametrize("name", ["Ödön", "Søren", "Šárka", "€5", "Zoë’s"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_short_file_keeps_its_accents(load, name, encoding):
    assert load(YAML.replace("Søren", name).encode(encoding)).actors[0].name == name


def test_dots_in_a_toml_files_texts_and_numbers_are_no_nesting(load):
    dots = "a." * 30
    numbers = (
        f"cost_changes = [{', '.join(f'{{at = {n}.5, cost_per_tick = 0.5}}' for n in range(30))}]"
    )
    content = f"# {dots}\n" + TOML.replace("Søren", dots).replace("cores =", f"{numbers}\ncores =")
    assert load(content, "s.toml").actors[0].name == dots


def test_a_file_in_two_encodings_is_refused_at_the_line(load):
    with pytest.raises(InputError, match="line 1 has a character that is damaged"):
        load("# Å\n".encode("cp1252") + YAML.encode())

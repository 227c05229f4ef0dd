import numpy as np
import pytest
from click.testing import CliRunner

from games.cli import main
from server_sim import Actor, InputError, Server, scaling_curve, simulate, sweep
from server_sim.bots import play
from tests.support.manual import ROOT

JOBS = [
    {"name": "A", "work": 3200, "workers": 32, "worker_memory_gb": 2},
    {"name": "B", "work": 320, "workers": 32, "start": 20, "worker_memory_gb": 1},
]
SCENARIO = {"server": {"cores": 32, "memory_gb": 80}, "actors": JOBS}


def test_the_area_of_a_jobs_cores_is_its_work():
    traces = simulate(SCENARIO).plot("allocation").data
    areas = {trace.name: np.trapezoid(trace.y, trace.x) for trace in traces}
    assert areas == pytest.approx({"A": 3200, "B": 320})


def test_each_panel_shows_the_results_own_figures():
    result = simulate(SCENARIO)
    assert result.plot("finish_times").data[0].y == (110, 40)
    assert result.plot("remaining_work").data[0].y[[0, -1]].tolist() == [3200, 0]
    assert result.plot("cost").data[0].y[-1] == result.cost
    heavy, light, too_much = result.plot("memory").data
    assert (max(heavy.y + light.y), too_much.x[0], too_much.x[2]) == (96, 20, 40)


def test_a_job_is_in_the_legend_once():
    listed = [trace.name for trace in simulate(SCENARIO).plot().data if trace.showlegend]
    assert listed == ["A", "B", "Over the memory"]


def test_a_job_that_does_not_finish_is_not_drawn_as_a_quick_one():
    [bars] = simulate(SCENARIO | {"ticks": 50}).plot("finish_times").data
    assert bars.text == ("not finished", "40")


def test_hundreds_of_jobs_give_a_few_lines():
    jobs = [{"name": f"job {n}", "work": 10 + n, "workers": 1} for n in range(300)]
    assert len(simulate({"server": {"cores": 8}, "actors": jobs}).plot().data) < 40


def test_a_name_stays_text():
    figure = simulate(SCENARIO | {"actors": [JOBS[0] | {"name": "<b>x</script>"}]}).plot()
    assert {figure.data[0].name, figure.data[2].x[0]} == {"&lt;b&gt;x&lt;/script&gt;"}


def test_a_sweep_has_a_line_for_each_value_of_its_second_parameter():
    workers = {"parameter": "actors[0].workers", "values": [32, 96]}
    scheduler = {"parameter": "server.scheduler", "values": ["linux", "per_user"]}
    figure = sweep({"scenario": SCENARIO, "axes": [workers, scheduler]}).plot("finished_at:B")
    assert {trace.name: trace.y.tolist() for trace in figure.data} == {
        "server.scheduler = linux": [40, 60],
        "server.scheduler = per_user": [40, 40],
    }


def test_the_seeds_of_a_sweep_give_a_mean_and_a_range():
    scenario = SCENARIO | {"actors": [JOBS[0] | {"work_spread": 0.3}]}
    axis = {"parameter": "server.cores", "values": [16]}
    points = sweep({"scenario": scenario, "axes": [axis], "seeds": 5})
    [line], durations = points.plot("duration").data, [row["duration"] for row in points.rows()]
    assert line.y[0] == pytest.approx(np.mean(durations))
    assert line.y[0] + line.error_y.array[0] == pytest.approx(max(durations))


def test_a_scaling_curve_shows_time_and_memory():
    time, memory = scaling_curve(Server(cores=4), Actor.parse(JOBS[0]), 4).plot().data
    assert (time.y[1], memory.y[1]) == (1600, 4)


def test_an_unknown_panel_or_measure_names_the_known_ones():
    with pytest.raises(InputError, match="remaining_work"):
        simulate(SCENARIO).plot("work")
    points = sweep({"scenario": SCENARIO, "axes": [{"parameter": "server.cores", "values": [8]}]})
    with pytest.raises(InputError, match="finished_at:B"):
        points.plot("speed")


@pytest.mark.parametrize(
    ("name", "message"), [("plot.png", "must end in .html"), ("gone/plot.html", "No such file")]
)
def test_the_command_says_why_it_cannot_write_a_plot(tmp_path, name, message):
    scenario = str(ROOT / "examples/two-users.yaml")
    done = CliRunner().invoke(main, ["simulate", scenario, "--plot", str(tmp_path / name)])
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_a_game_between_bots_has_a_row_for_each_seat_in_each_round():
    rounds = play("ask-for-more", a="greedy", seed=1)
    rows = rounds.rows()
    assert [row["role"] for row in rows] == ["A", "B", "LA"] * len(rounds)
    assert sum(row["score"] for row in rows[::3]) == sum(each.scores["A"] for each in rounds)
    assert (rows[0]["workers"], rows[2]["workers"]) == (rounds[0].moves["A"].workers, None)
    assert len({tuple(row) for row in rows}) == 1


def test_every_measure_of_a_sweep_is_titled_and_even_ratios_get_a_logarithmic_axis():
    axis = {"parameter": "server.cores", "start": 1, "stop": 64, "steps": 3, "spacing": "ratio"}
    points = sweep({"scenario": SCENARIO, "axes": [axis]})
    for measure in points[0].measures:
        layout = points.plot(measure).layout
        assert (layout.xaxis.type, "_" in layout.title.text) == ("log", False)


def test_jobs_that_use_no_memory_get_no_panel_for_it():
    jobs = [job | {"worker_memory_gb": 0} for job in JOBS]
    for actors, has_panel in ((JOBS, True), (jobs, False)):
        titles = simulate(SCENARIO | {"actors": actors}).plot().layout.annotations
        assert ("Memory" in [each.text for each in titles]) == has_panel

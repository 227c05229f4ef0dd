import threading

import pytest

from server_sim.parallel import side_by_side


def test_results_keep_their_order_and_only_the_caller_reports():
    reports = []
    tasks = [lambda report, n=n: report(0.5) or n for n in range(9)]
    results = side_by_side(tasks, lambda done: reports.append((threading.get_ident(), done)))
    assert results == list(range(9))
    assert ({thread for thread, _done in reports}, reports[-1][1]) == ({threading.get_ident()}, 1)


def test_tasks_stop_when_the_caller_gives_up():
    def endless(report):
        while True:
            report(0)

    def give_up(_done):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        side_by_side([endless] * 6, give_up)


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        side_by_side([lambda _report: 1, lambda _report: 1 / 0], lambda _done: None)

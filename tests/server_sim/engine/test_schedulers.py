import pytest

from tests.support.scenarios import job, run


def first_cores(result):
    return [band.cores[0] for band in result.timeline.bands]


@pytest.mark.parametrize(
    ("scheduler", "cores", "first", "second", "share"),
    [
        ("linux", 1, (1, 0), (1, 5), 0.753),
        ("linux", 1, (1, 0), (1, 19), 0.986),
        ("linux", 1, (1, 0), (69, 19), 0.497),
        ("linux", 2, (2, 0), (8, 0), 0.2),
        ("linux", 2, (1, 0), (4, 19), 0.5),
        ("per_user", 1, (1, 0), (1, 19), 0.5),
        ("per_user", 2, (2, 0), (8, 0), 0.5),
    ],
)
def test_shares_follow_the_kernels_weights(scheduler, cores, first, second, share):
    jobs = [job(str(n), 1000, each[0], nice=each[1]) for n, each in enumerate([first, second])]
    result = run(*jobs, cores=cores, scheduler=scheduler)
    assert first_cores(result)[0] / cores == pytest.approx(share, abs=5e-4)


def test_per_user_lets_nice_count_among_one_users_jobs():
    result = run(
        job("urgent", 1000, 32, user="ann"),
        job("background", 1000, 32, user="ann", nice=5),
        job("other", 1000, 500),
        scheduler="per_user",
    )
    assert first_cores(result) == pytest.approx([16 * 1024 / 1359, 16 * 335 / 1359, 16])


def test_classic_gives_one_worker_every_core():
    assert run(job("A", 3200, 1), scheduler="classic").actor("A").finished_at == 100


def test_classic_hands_out_more_cores_than_exist():
    result = run(*(job(f"U{n}", 10, 1) for n in range(8)), cores=4, scheduler="classic")
    assert first_cores(result) == [1] * 8

from itertools import pairwise

from hypothesis import strategies as st


def job_lists(**more):
    fields = {
        "work": st.floats(0.5, 5000),
        "workers": st.integers(1, 200),
        "nice": st.integers(-20, 19),
        "start": st.just(0) | st.floats(0, 100),
        "user": st.sampled_from([None, "ann", "bob"]),
        **more,
    }
    return st.lists(st.fixed_dictionaries(fields), min_size=1, max_size=6).map(
        lambda jobs: [{"name": f"job{number}", **each} for number, each in enumerate(jobs)]
    )


def steps(result):
    timeline = result.timeline
    for index, (start, end) in enumerate(pairwise(timeline.edges)):
        yield start, end, {band.name: band.cores[index] for band in timeline.bands}

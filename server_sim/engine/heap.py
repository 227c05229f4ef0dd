"""A skew heap of jobs, with the lowest `key` at the root. It lives in the jobs' own records."""

from server_sim.engine.records import NO_JOB, Job


def comes_before(jobs: list[Job], one: int, other: int) -> bool:
    """Of two jobs with the same key, the one that arrived first comes first."""
    return jobs[one].key < jobs[other].key or (jobs[one].key == jobs[other].key and one < other)


def push(jobs: list[Job], root: int, job: int) -> int:
    """Returns the new root."""
    jobs[job].left = jobs[job].right = NO_JOB
    return _merge(jobs, root, job)


def pop(jobs: list[Job], root: int) -> int:
    """Takes the root out, and returns the new root."""
    return _merge(jobs, jobs[root].left, jobs[root].right)


def sort(jobs: list[Job], line: list[int], first: int, end: int) -> None:
    """Puts `line[first:end]` in order."""
    root = NO_JOB
    for at in range(first, end):
        root = push(jobs, root, line[at])
    for at in range(first, end):
        line[at], root = root, pop(jobs, root)


def _merge(jobs: list[Job], one: int, other: int) -> int:
    if one == NO_JOB or other == NO_JOB:
        return max(one, other)
    if comes_before(jobs, other, one):
        one, other = other, one
    root = one
    while other != NO_JOB:
        child, jobs[one].right = jobs[one].right, jobs[one].left
        if child == NO_JOB or comes_before(jobs, other, child):
            child, other = other, child
        jobs[one].left = child
        one = child
    return root

"""Defaults of model fields. Released migrations import this module, so it keeps its name."""


def first_version() -> dict[str, int]:
    return {"version": 1}

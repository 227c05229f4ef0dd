"""Python's collector of garbage, set up for a process that lives long."""

import gc


def collect_rarely() -> None:
    """Call it once the process has loaded its code, which is then never searched again.

    A full collection stops every move and every run for as long as it takes.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)

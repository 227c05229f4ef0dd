"""The event loop that divides a server's cores and memory. Start reading at `event_loop.step`.

The modules that `compiled.py` lists are written once, in plain scalar Python. A small run executes
them as they are, on lists of the dataclasses in `records.py`. For a large run numba compiles the
same functions, and the lists become NumPy arrays with the same fields. So that code:

- allocates nothing: no new lists, dicts or arrays, and no comprehensions;
- refers to a record by its index, and never copies one;
- never divides by zero, which raises in Python and does not when compiled.
"""

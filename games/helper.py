"""A process that computes for the web process, where Python's lock would make moves wait."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

from games import plugins

NICE = 7

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Helper:
    """It takes one call at a time, starts when it is needed, and ends with its parent."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def call(
        self,
        function: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        request = pickle.dumps((function, args, kwargs))
        with self._lock:
            try:
                result, error = self._ask(request)
            except (EOFError, OSError, pickle.UnpicklingError):
                self.stop()
                result, error = self._ask(request)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _ask(self, request: bytes) -> Any:
        # -P and a group of its own, for the reasons that a worker has them.
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(request)
        process.stdin.flush()
        return pickle.load(process.stdout)


def _answer_calls() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(NICE)
    plugins.load()
    # The system closes both pipes however the parent ends.
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                answer: tuple[object, object] = function(*args, **kwargs), None
            except Exception as error:
                answer = None, error
            answers.write(pickle.dumps(answer))
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _answer_calls()

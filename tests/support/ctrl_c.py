"""Pressing Ctrl-C in a process's terminal, on any system."""

import ctypes
import os
import signal
import subprocess
import sys

# Arguments for `Popen`.
if sys.platform == "win32":
    IN_ITS_OWN_TERMINAL = {"creationflags": subprocess.CREATE_NO_WINDOW}
    # A process that ignores Ctrl-C, as a CI runner may, passes that on to its children.
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
else:
    IN_ITS_OWN_TERMINAL = {"start_new_session": True}


def press(process, how=signal.SIGINT):
    """Like a terminal, it reaches the children that have no group of their own too."""
    if sys.platform == "win32":
        # Only a process that has joined a console can press keys in it.
        subprocess.run([sys.executable, "-P", __file__, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, how)


if __name__ == "__main__":
    windows = ctypes.windll.kernel32
    windows.FreeConsole()
    assert windows.AttachConsole(int(sys.argv[1]))
    windows.SetConsoleCtrlHandler(None, True)
    assert windows.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)

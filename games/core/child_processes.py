"""What starting a background process takes, on Windows and on other systems."""

import os
import subprocess
import sys
from typing import Any

# Arguments for `Popen` that keep Ctrl-C from reaching a child, so that its parent can stop it in
# good order. Linux may share the cores equally among sessions, whatever their nice, so a worker
# gets only a group.
IN_ITS_OWN_GROUP: dict[str, Any]
IN_ITS_OWN_SESSION: dict[str, Any]
if sys.platform == "win32":
    IN_ITS_OWN_GROUP = IN_ITS_OWN_SESSION = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    IN_ITS_OWN_GROUP, IN_ITS_OWN_SESSION = {"process_group": 0}, {"start_new_session": True}


def lower_priority(nice: int) -> None:
    """Of this process. Windows has one useful step below the usual priority."""
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(nice)

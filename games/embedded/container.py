"""What differs when `serve` runs in the project's container image."""

import re
from pathlib import Path

from games.core import environment


def is_inside() -> bool:
    """The image says so. Its own addresses are then of no use to a phone."""
    return environment.text("SERVER_SIM_CONTAINER") == "1"


def keeps(folder: Path, mounts: Path = Path("/proc/self/mountinfo")) -> bool:
    """Whether the next container will find the folder's data.

    Docker and Podman name a volume that nobody named with 64 random digits, and use it only once.
    """
    sources = {Path(each[4]): each[3] for each in map(str.split, mounts.read_text().splitlines())}
    nearest = next(each for each in (folder, *folder.parents) if each in sources)
    return nearest != Path("/") and not re.search(r"/[0-9a-f]{64}/_data$", sources[nearest])

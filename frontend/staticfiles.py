"""Static files: hashed names for them, and which other scripts each script imports."""

import posixpath
import re
from functools import cache
from pathlib import Path

from whitenoise.storage import CompressedManifestStaticFilesStorage

_IMPORTS = (
    (r'(?P<matched>from "(?P<url>\.[^"]+)")', 'from "%(url)s"'),
    (r'(?P<matched>import\("(?P<url>\.[^"]+)"\))', 'import("%(url)s")'),
)


class StaticStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    """Gives our modules' imports hashed names too, so that no browser mixes two releases."""

    patterns = (*CompressedManifestStaticFilesStorage.patterns, ("commons/*.js", _IMPORTS))
    max_post_process_passes = 12


_SOURCES = Path(__file__).parent / "static"
_IMPORT = re.compile(r'from "(\.[^"]+)"')


def source_of(name: str) -> str:
    return (_SOURCES / name).read_text(encoding="utf-8")


@cache
def with_its_imports(name: str) -> list[str]:
    names = [name]
    for importer in names:
        for found in _IMPORT.findall(source_of(importer)):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(importer), found))
            names += [imported] * (imported not in names)
    return names

"""Static files: hashed names for them, which scripts each script imports, and bundles."""

import posixpath
import re
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from whitenoise.storage import CompressedManifestStaticFilesStorage

_IMPORTS = (
    (r'(?P<matched>from "(?P<url>\.[^"]+)")', 'from "%(url)s"'),
    (r'(?P<matched>import\("(?P<url>\.[^"]+)"\))', 'import("%(url)s")'),
)


class StaticStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    """Gives our modules' imports hashed names too, so that no browser mixes two releases."""

    # Django matches a file's path as the system spells it, so with backslashes on Windows.
    patterns = (*CompressedManifestStaticFilesStorage.patterns, (r"commons[/\]*.js", _IMPORTS))
    max_post_process_passes = 12

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # A page names a dozen files, and Django works out each address anew.
        self.url = cache(super().url)


_SOURCES = Path(__file__).parent / "static"
_IMPORT = re.compile(r'from "(\.[^"]+)"')
_LATE_IMPORT = re.compile(r'(?:from |import\()"(\.[^"]+)"')
# A whole class fetches this page at once, so `make bundle` joins its modules into one file.
BUNDLES = {"commons/play/page.js": "bundles/play.js"}


def source_of(name: str) -> str:
    return (_SOURCES / name).read_text(encoding="utf-8")


@cache
def with_its_imports(name: str, *, even_late: bool = False) -> list[str]:
    """`even_late` adds the modules that are imported only when they are needed."""
    names = [name]
    for importer in names:
        for found in (_LATE_IMPORT if even_late else _IMPORT).findall(source_of(importer)):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(importer), found))
            names += [imported] * (imported not in names)
    return names


def bundle_banner(name: str) -> str:
    """The first line of a script's bundle, which tells what sources it was made from."""
    sources = "".join(map(source_of, with_its_imports(name, even_late=True)))
    digest = sha256(sources.encode()).hexdigest()[:16]
    return f"// Made by make bundle, from {name} and its imports ({digest})."


def current_bundle_of(name: str) -> str | None:
    """None once a source has been edited, so that the edit shows without a new bundle."""
    bundle = BUNDLES.get(name)
    return bundle if bundle and source_of(bundle).startswith(bundle_banner(name)) else None

"""What the reader of a known format gives: rows, as if the file had been a table."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from server_sim.i18n import Phrase
from server_sim.io.tables.layout import Format

Lines = Iterable[tuple[int, str]]
# A line's number, and its values by heading. A record that cannot be read has None.
Record = tuple[int, Mapping[str, object] | None]

# Every queue's reader gives some of these. Times are seconds since 1970, or dates.
OF_A_QUEUE = (
    *("user", "partition", "submit", "eligible", "start", "end", "runtime_s", "requested_time_s"),
    *("cores", "gpus", "memory_kb", "requested_memory_kb", "job"),
)


@dataclass(frozen=True)
class KnownFormat:
    """`read` takes numbered lines, and a list to which it adds what the user should know."""

    name: Format
    signature: re.Pattern[str]
    headings: tuple[str, ...]
    read: Callable[[Lines, list[Phrase]], Iterator[Record]]


def each_line(
    read: Callable[[str], Mapping[str, object] | None],
) -> Callable[[Lines, list[Phrase]], Iterator[Record]]:
    """For a format with one record on a line. `read` returns None for one that is no job."""

    def records(lines: Lines, _notes: list[Phrase]) -> Iterator[Record]:
        for number, line in lines:
            if not (text := line.strip()) or text.startswith("#"):
                continue
            try:
                if (values := read(text)) is not None:
                    yield number, values
            except (ValueError, LookupError, OverflowError):
                yield number, None

    return records


def moment(text: str) -> str:
    """These formats write 0 for what never happened."""
    return text if float(text or 0) > 0 else ""

"""From a file as it was saved, packed or not, to its lines."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import IO, Any, cast

from server_sim.errors import InputError
from server_sim.i18n import numeral
from server_sim.i18n import phrase as _
from server_sim.io.encoding import damaged_character, encoding_of
from server_sim.io.tables.fields import OF_JOBS, Vocabulary, count_known
from server_sim.io.tables.options import MAX_COLUMNS
from server_sim.io.workbooks import is_workbook, unpacked_size, visible_sheets

MAX_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_LINES = 3_000_000
MAX_LINE_LENGTH = 500_000
ROWS_TO_JUDGE_A_SHEET = 50

_CHUNK = 1 << 20
_SAMPLE_BYTES = 8 << 20
_ZIP, _ZSTD = b"PK\x03\x04", b"\x28\xb5\x2f\xfd"
_PACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


@contextmanager
def as_text(file: IO[bytes], vocabulary: Vocabulary = OF_JOBS) -> Iterator[IO[str]]:
    """Read whole first, so that a file that is too large or cut short is refused at once."""
    with tempfile.TemporaryFile() as plain, tempfile.TemporaryFile() as sheet:
        try:
            copy_within_limits(_unpacked(file), plain)
        except _DAMAGE as error:
            raise InputError.because(
                _("is damaged or cut short: %(why)s", why=str(error))
            ) from None
        source: IO[bytes] = plain
        if is_workbook(_start_of(plain)):
            _write_sheet(plain, sheet, vocabulary)
            source = sheet
        encoding = encoding_of(_parts_with_accents(source))
        _check_decodes(source, encoding)
        source.seek(0)
        yield io.TextIOWrapper(source, encoding)


def lines_of(text: IO[str]) -> Iterator[str]:
    text.seek(0)
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), start=1):
        if len(line) == MAX_LINE_LENGTH:
            cause = _(
                "line %(line)s is longer than %(most)s characters",
                line=number,
                most=numeral(MAX_LINE_LENGTH),
            )
            raise InputError.because(cause)
        if number > MAX_LINES:
            raise _too_long()
        yield line


def _parts_with_accents(file: IO[bytes]) -> bytes:
    """The start, and the blocks that are not plain ASCII, from anywhere in the file.

    Decoding a whole log at once could take six times its size in memory.
    """
    file.seek(0)
    sample = bytearray()
    while (block := file.read(4096)) and len(sample) < 2 * _SAMPLE_BYTES:
        if not sample or not block.isascii():
            sample += block
        if len(sample) > _SAMPLE_BYTES and block[-1:].isascii():
            break
    return bytes(sample)


def _check_decodes(file: IO[bytes], encoding: str) -> None:
    file.seek(0)
    decoder, lines = codecs.getincrementaldecoder(encoding)(), 0
    try:
        while chunk := file.read(_CHUNK):
            lines += decoder.decode(chunk).count("\n")
    except UnicodeDecodeError as error:
        raise damaged_character(error, lines) from None
    # A log that is still being written may end in half a character.
    file.truncate(file.tell() - len(decoder.getstate()[0]))


def _start_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    start = _start_of(file)
    if opener := next((each for mark, each in _PACKERS.items() if start.startswith(mark)), None):
        return cast(IO[bytes], opener(file))
    if start.startswith(_ZSTD):
        raise InputError.because(_("is packed with zstd; unpack it first, with zstd -d"))
    if start.startswith(_ZIP):
        archive = zipfile.ZipFile(file)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) == 1:
            return archive.open(names[0])
        file.seek(0)
    return file


def copy_within_limits(source: IO[bytes], target: IO[bytes]) -> None:
    lines, is_json = 0, False
    while chunk := source.read(_CHUNK):
        # JSON takes hundreds of lines for each job, and has a limit of its own.
        is_json |= not target.tell() and chunk.lstrip().startswith(b"{")
        target.write(chunk)
        lines += 0 if is_json else chunk.count(b"\n")
        if target.tell() > MAX_BYTES:
            raise _too_large(MAX_BYTES)
        if lines > MAX_LINES:
            raise _too_long()


def _too_large(most: int) -> InputError:
    cause = _(
        "is larger than %(limit)s MB when unpacked; take a shorter period", limit=most // 10**6
    )
    return InputError.because(cause)


def _too_long() -> InputError:
    cause = _("has more than %(most)s lines; take a shorter period", most=numeral(MAX_LINES))
    return InputError.because(cause)


def _write_sheet(workbook: IO[bytes], target: IO[bytes], vocabulary: Vocabulary) -> None:
    """As tab-separated text, so that all that follows is the same for a workbook."""
    text = io.TextIOWrapper(target, "utf-8", newline="")
    writer = csv.writer(text, delimiter="\t")
    if unpacked_size(workbook) > MAX_WORKBOOK_BYTES:
        raise _too_large(MAX_WORKBOOK_BYTES)
    with visible_sheets(workbook) as sheets:
        rows = _sheet_with_jobs(sheets, vocabulary).iter_rows(values_only=True)
        for number, row in enumerate(rows, start=1):
            writer.writerow(map(_cell_as_text, row[: MAX_COLUMNS + 1]))
            if number > MAX_LINES:
                raise _too_long()
            if number % 100 == 0 and target.tell() > MAX_BYTES:
                raise _too_large(MAX_BYTES)
    text.detach()


def _sheet_with_jobs(sheets: list[Any], vocabulary: Vocabulary) -> Any:
    def likeness(sheet: Any) -> tuple[int, int]:
        # Some programs state a size that is too small.
        sheet.reset_dimensions()
        rows = list(sheet.iter_rows(max_row=ROWS_TO_JUDGE_A_SHEET, values_only=True))
        texts = ([str(cell) for cell in row[:MAX_COLUMNS] if cell] for row in rows)
        known = (count_known(cells, vocabulary) for cells in texts)
        return max(known, default=0), sum(map(any, rows))

    ranked = sorted(((likeness(each), each) for each in sheets), key=lambda pair: pair[0])
    if len(ranked) > 1 and ranked[-2][0][0] == ranked[-1][0][0] >= 3:
        cause = _(
            "the sheets “%(one)s” and “%(other)s” both hold such a table; keep one",
            one=ranked[-2][1].title,
            other=ranked[-1][1].title,
        )
        raise InputError.because(cause)
    return ranked[-1][1]


def _cell_as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    if isinstance(cell, time):
        return cell.isoformat()
    if isinstance(cell, float):
        # Never three decimals, which could pass for a group of thousands.
        return str(int(cell)) if cell.is_integer() else f"{cell:.10f}"
    return "" if cell is None else " ".join(str(cell).split("\n"))

"""A machine's samples over time, as arrays that can be thinned, cut and stored."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from server_sim.machines.sample import Sample

# These two layouts are a stored format. A change needs a new version, and a reader for the old.
FORMAT_VERSION = 1
# A frame is one sample, or the mean of several. `seconds` is how much of it was sampled.
FRAME = np.dtype(
    [
        *(("start", "<f8"), ("end", "<f8"), ("seconds", "<f4")),
        *(("cores", "<f4"), ("memory_gb", "<f4"), ("used_gb", "<f4"), ("has_fair_share", "<f4")),
    ]
)
# An entry is one user's means at one nice value, in one frame.
ENTRY = np.dtype(
    [
        *(("frame", "<u4"), ("user", "<u2"), ("nice", "i1")),
        *(("workers", "<f4"), ("cores", "<f4"), ("memory_gb", "<f4")),
    ]
)
_HEADER = struct.Struct("<HI")
_FRAME_MEANS = ("cores", "memory_gb", "used_gb", "has_fair_share")
_ENTRY_MEANS = ("workers", "cores", "memory_gb")


@dataclass(frozen=True, eq=False)
class History:
    """Times are seconds since 1970. A time that no frame covers is unknown, and not idle."""

    frames: NDArray[Any]
    entries: NDArray[Any]

    @classmethod
    def of(cls, samples: Iterable[tuple[float, Sample]], numbers: Mapping[str, int]) -> Self:
        """Each sample comes with the time of its end. `numbers` stand for the users' names."""
        frames, entries = [], []
        for frame, (end, sample) in enumerate(samples):
            used_gb = max(0, sample.memory_gb - sample.available_gb)
            size = sample.cores, sample.memory_gb, used_gb, sample.sharing in ("logins", "users")
            frames.append((end - sample.seconds, end, sample.seconds, *size))
            entries += [
                (frame, numbers[use.user], use.nice, use.workers, use.cores, use.memory_gb)
                for use in sample.uses
            ]
        return cls(np.array(frames, FRAME), np.array(entries, ENTRY))

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(FORMAT_VERSION, len(self.frames))
        return header + self.frames.tobytes() + self.entries.tobytes()

    @classmethod
    def from_bytes(cls, content: bytes | memoryview) -> Self:
        version, count = _HEADER.unpack_from(content)
        if version != FORMAT_VERSION:
            raise ValueError(f"samples of version {version} are from a later release")
        frames = np.frombuffer(content, FRAME, count, _HEADER.size)
        return cls(frames, np.frombuffer(content, ENTRY, offset=_HEADER.size + frames.nbytes))

    @classmethod
    def joined(cls, parts: Sequence["History"]) -> Self:
        # As bytes, since NumPy copies arrays with named fields one field at a time.
        frames = np.frombuffer(bytearray().join(each.frames.data for each in parts), FRAME)
        entries = np.frombuffer(bytearray().join(each.entries.data for each in parts), ENTRY)
        firsts = np.cumsum([0, *(len(each.frames) for each in parts)], dtype=np.uint32)[:-1]
        entries["frame"] += np.repeat(firsts, [len(each.entries) for each in parts])
        return cls(frames, entries)

    def between(self, start: float, end: float) -> "History":
        """A frame that reaches past either end is cut there."""
        is_kept = (self.frames["end"] > start) & (self.frames["start"] < end)
        frames, entries = self.frames[is_kept], self.entries
        if not is_kept.all():
            entries = entries.take(is_kept[entries["frame"]].nonzero()[0])
            entries["frame"] = (is_kept.cumsum() - 1)[entries["frame"]]
        length = frames["end"] - frames["start"]
        frames["start"], frames["end"] = frames["start"].clip(start), frames["end"].clip(None, end)
        frames["seconds"] *= (frames["end"] - frames["start"]) / length
        return History(frames, entries)

    def thinned(self, step: float) -> "History":
        """With one frame for each `step` of seconds in which a frame starts."""
        frames, frame_of = self.frames_thinned(step)
        old, new = self.entries, frame_of[self.entries["frame"]]
        keys = (new << 16 | old["user"]) << 6 | (old["nice"] + 20)
        _keys, first, entry_of = np.unique(keys, return_index=True, return_inverse=True)
        entries = old.take(first)
        entries["frame"] = new[first]
        weights = self.seconds_of_entries / frames["seconds"][new]
        for name in _ENTRY_MEANS:
            entries[name] = np.bincount(entry_of, old[name] * weights, len(entries))
        return History(frames, entries)

    def frames_thinned(self, step: float) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """The new frames in order of time, and the one that each old frame goes into."""
        old = self.frames
        steps, frame_of = np.unique(old["start"] // step, return_inverse=True)
        frames = np.zeros(len(steps), FRAME)
        frames["start"] = np.inf
        np.minimum.at(frames["start"], frame_of, old["start"])
        np.maximum.at(frames["end"], frame_of, old["end"])
        seconds = old["seconds"].astype(np.float64)
        frames["seconds"] = sampled = np.bincount(frame_of, seconds, len(frames))
        for name in _FRAME_MEANS:
            frames[name] = np.bincount(frame_of, old[name] * seconds, len(frames)) / sampled
        return frames, frame_of

    @property
    def seconds_of_entries(self) -> NDArray[np.float64]:
        return np.asarray(self.frames["seconds"], np.float64).take(self.entries["frame"])

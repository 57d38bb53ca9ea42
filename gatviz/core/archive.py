"""The archive behind run and attention files: a zip of one JSON document and NumPy arrays."""

import io
import json
import math
import os
import secrets
import struct
import tempfile
import time
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError, errors_about
from gatviz.core.limits import check_limit
from gatviz.messages import Message

FORMAT_VERSION = 3
MANIFEST = "gatviz.json"
# A member's own header, up to the lengths of the name and the extra field that follow it.
_MEMBER_HEADER = struct.Struct("<26xHH")
_MOST_AFTER_A_MEMBER = 24  # bytes of a data descriptor, which some zip programs write
ABANDONED_SECONDS = 600  # a partial file this old was left by a process that was killed


@dataclass(frozen=True)
class Archive:
    name: str
    manifest: dict[str, Any]
    arrays: dict[str, Array]

    def under(self, folder: str) -> dict[str, Array]:
        return {
            key.removeprefix(folder): array
            for key, array in self.arrays.items()
            if key.startswith(folder)
        }


def write_atomically(
    path: str | PathLike[str], data: bytes | Iterable[bytes], subject: str | None = None
) -> None:
    """Replace a file in one step, so that a crash leaves the old one whole."""
    target = Path(path)
    partial = target.parent / f".gatviz-{secrets.token_hex(6)}.part"
    with errors_about(subject or Message("Cannot write {path}", path=target)):
        for left in target.parent.glob(".gatviz-*.part"):
            with suppress(OSError):
                if left.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    left.unlink()
        try:
            with partial.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def check_writable(path: str | PathLike[str]) -> None:
    """Before long work whose result goes there."""
    if Path(path).is_dir():
        raise GatvizError("Cannot write {path}: it is a folder.", path=path)
    if not Path(path).parent.is_dir():
        raise GatvizError("Cannot write {path}: its folder does not exist.", path=path)
    with (
        errors_about("Cannot write {path}", path=path),
        tempfile.TemporaryFile(dir=Path(path).parent),
    ):
        pass


def read_file(path: str | PathLike[str]) -> bytes:
    with errors_about("Cannot read {path}", path=path):
        check_limit("bytes", Path(path).stat().st_size, Path(path).name)
        return Path(path).read_bytes()


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    """Open an archive, unless it would unpack past the limit."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_limit("unpacked bytes", sum(member.file_size for member in archive.infolist()), name)
    return archive


def read_array(archive: zipfile.ZipFile, member: str) -> Array | None:
    """One .npy member, or None if it is a pickle. Its header is checked before allocating."""
    formats = np.lib.format
    with archive.open(member) as file:
        is_old = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if is_old else formats.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            return None
        if math.prod(shape) * max(dtype.itemsize, 1) > archive.getinfo(member).file_size:
            raise ValueError(f"{member} declares the shape {shape} but holds less")
        file.seek(0)
        array = formats.read_array(file, allow_pickle=False)
        # The checksum is tested only at a member's end, which a damaged header could stop short of.
        if file.read(1):
            raise ValueError(f"{member} declares the shape {shape} but holds more")
        return array


def pack(manifest: Mapping[str, Any], arrays: Mapping[str, Array | None]) -> bytes:
    members = {f"{key}.npy": array for key, array in arrays.items() if array is not None}
    document = {"format_version": FORMAT_VERSION, "members": list(members), **manifest}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(document, default=lambda number: number.item()))
        for member, array in members.items():
            with archive.open(member, "w") as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes, name: str, kinds: tuple[str, ...] = ("run", "attention")) -> Archive:
    with (
        errors_about("{name} is damaged, or is not a gatviz file", name=name),
        open_zip(data, name) as archive,
    ):
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise GatvizError(
                "{name} was saved by a newer gatviz (format {format_version}; this one reads up to"
                " {newest}). Upgrade gatviz to open it.",
                name=name,
                format_version=manifest["format_version"],
                newest=FORMAT_VERSION,
            )
        expect(manifest["kind"] in kinds, "its kind")
        members = [member for member in archive.namelist() if member.endswith(".npy")]
        if manifest["format_version"] >= 3:
            expect(sorted(members) == sorted(manifest["members"]), "the list of its members")
        else:
            _check_directory(archive, data)
        arrays = {member.removesuffix(".npy"): read_array(archive, member) for member in members}
        numeric = {k: a for k, a in arrays.items() if a is not None and a.dtype.kind in "iuf"}
        expect(len(numeric) == len(arrays), "the type of an array")
        return Archive(name, manifest, numeric)


def _check_directory(archive: zipfile.ZipFile, data: bytes) -> None:
    """Older files do not list their members, so the zip's directory must account for every byte.

    The directory has no checksum, and a member that it has lost would pass for an optional one.
    """
    end = 0
    for member in sorted(archive.infolist(), key=lambda each: each.header_offset):
        expect(0 <= member.header_offset - end <= _MOST_AFTER_A_MEMBER, "the list of its members")
        archive.open(member).close()  # which compares its name with that in its own header
        name_size, extra_size = _MEMBER_HEADER.unpack_from(data, member.header_offset)
        header_size = _MEMBER_HEADER.size + name_size + extra_size
        end = member.header_offset + header_size + member.compress_size
    expect(0 <= archive.start_dir - end <= _MOST_AFTER_A_MEMBER, "the list of its members")


def expect(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(Message("{what} is not what the format requires", what=Message(what)))


def check_indices(array: Array, length: int, low: int, end: int, what: str) -> None:
    whole = array.shape == (length,) and array.dtype.kind == "i"
    expect(whole and ((low <= array) & (array < end)).all(), what)

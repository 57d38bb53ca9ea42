"""Find a dataset's files on this computer, or download them, and check their SHA-256."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from gatviz.core.errors import DatasetMissingError, errors_about
from gatviz.messages import Message

RETRY_SECONDS, BUSY = (1, 3), (429, 500, 502, 503, 504)
HOST = "https://raw.githubusercontent.com"
# Given a file's name, a tqdm-like bar: `total`, `update`, `reset` and `close`.
ProgressBars = Callable[[str], Any]


@dataclass(frozen=True)
class Source:
    folder: str  # repository/commit/path
    checksums: dict[str, str]

    @property
    def url(self) -> str:
        return f"{HOST}/{self.folder}/"

    def is_at_hand(self) -> bool:
        folders = data_folders()
        return all(any((folder / name).is_file() for folder in folders) for name in self.checksums)

    def read(self, progress: ProgressBars | None = None) -> dict[str, bytes]:
        """Each file's bytes, returned only after their checksum has matched."""
        return {name: self._find(name) or self._download(name, progress) for name in self.checksums}

    def _find(self, name: str) -> bytes | None:
        for path in (folder / name for folder in data_folders()):
            if path.is_file():
                data = path.read_bytes()
                if hashlib.sha256(data).hexdigest() == self.checksums[name]:
                    return data
        return None

    def _download(self, name: str, progress: ProgressBars | None) -> bytes:
        import pooch

        pooch.get_logger().setLevel("ERROR")
        fetch = pooch.HTTPDownloader(progressbar=progress(name) if progress else True, timeout=15)
        with errors_about(
            "Set GATVIZ_CACHE to a folder that can be written, unlike {cache_folder}",
            cache_folder=cache_folder(),
        ):
            cache_folder().mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=cache_folder()).close()
        for wait in (*RETRY_SECONDS, None):
            try:
                pooch.retrieve(
                    self.url + name, self.checksums[name], name, cache_folder(), downloader=fetch
                )
                break
            except (OSError, ValueError) as error:
                if wait is None or _status(error) not in BUSY:
                    raise DatasetMissingError(self._advice(name, error)) from error
                time.sleep(wait)
        return (cache_folder() / name).read_bytes()

    def _advice(self, name: str, error: Exception) -> str:
        problem = Message("Could not download {file}", file=name)
        if status := _status(error):
            problem = Message(
                "{problem}: the server answered {status}", problem=problem, status=status
            )
            if status in BUSY:
                problem = Message("{problem}; try again later", problem=problem)
        elif not isinstance(error, OSError):
            problem = Message("The download of {file} does not match its checksum", file=name)
        elif any((folder / name).is_file() for folder in data_folders()):
            problem = Message(
                "The copy of {file} here has the wrong checksum, and no download worked", file=name
            )
        missing = ", ".join(file for file in self.checksums if self._find(file) is None)
        return Message(
            "{problem}. On a computer with a network, fetch {files} from {address} and put them in"
            " {folder}, or in a folder that GATVIZ_DATA names.",
            problem=problem,
            files=missing,
            address=self.url,
            folder=str(cache_folder()),
        )


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def cache_folder() -> Path:
    return Path(
        os.environ.get("GATVIZ_CACHE") or platformdirs.user_cache_dir("gatviz")
    ).expanduser()


def data_folders() -> list[Path]:
    own = os.environ.get("GATVIZ_DATA")
    return [Path(own).expanduser(), cache_folder()] if own else [cache_folder()]

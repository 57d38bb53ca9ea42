"""Find a dataset's files on this computer, or download them, and check their SHA-256."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from gatviz.core.errors import DatasetMissingError, errors_about
from gatviz.messages import Message

RETRY_SECONDS = (1, 3)
TIMEOUT_SECONDS = 15
BUSY = (429, 500, 502, 503, 504)  # HTTP statuses after which another try may work
HOST = "https://raw.githubusercontent.com"
# Given a file's name, a tqdm-like bar: `total`, `update`, `reset` and `close`.
ProgressBars = Callable[[str], object]


@dataclass(frozen=True)
class Source:
    folder: str  # repository/commit/path
    checksums: dict[str, str]

    @property
    def url(self) -> str:
        return f"{HOST}/{self.folder}/"

    def is_at_hand(self) -> bool:
        return all(_copies(name) for name in self.checksums)

    def read(self, progress: ProgressBars | None = None) -> dict[str, bytes]:
        """Each file's bytes, returned only after their checksum has matched."""
        return {name: self._find(name) or self._download(name, progress) for name in self.checksums}

    def _find(self, name: str) -> bytes | None:
        for path in _copies(name):
            data = path.read_bytes()
            if hashlib.sha256(data).hexdigest() == self.checksums[name]:
                return data
        return None

    def _download(self, name: str, progress: ProgressBars | None) -> bytes:
        import pooch

        pooch.get_logger().setLevel("ERROR")
        bar = progress(name) if progress else True  # True is pooch's own bar
        fetch = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)
        folder = _writable_cache_folder()
        waits = list(RETRY_SECONDS)
        while True:
            try:
                pooch.retrieve(
                    self.url + name, self.checksums[name], name, folder, downloader=fetch
                )
            except (OSError, ValueError) as error:
                if not waits or _status(error) not in BUSY:
                    raise DatasetMissingError(self._advice(name, error)) from error
                time.sleep(waits.pop(0))
            else:
                return (folder / name).read_bytes()

    def _advice(self, name: str, error: Exception) -> str:
        missing = [file for file in self.checksums if self._find(file) is None]
        return Message(
            "{problem}. On a computer with a network, fetch {files} from {address} and put them in"
            " {folder}, or in a folder that GATVIZ_DATA names.",
            problem=_problem(name, error),
            files=", ".join(missing),
            address=self.url,
            folder=str(cache_folder()),
        )


def _problem(name: str, error: Exception) -> Message:
    problem = Message("Could not download {file}", file=name)
    if status := _status(error):
        problem = Message("{problem}: the server answered {status}", problem=problem, status=status)
        if status in BUSY:
            problem = Message("{problem}; try again later", problem=problem)
        return problem
    if not isinstance(error, OSError):
        return Message("The download of {file} does not match its checksum", file=name)
    if _copies(name):
        return Message(
            "The copy of {file} here has the wrong checksum, and no download worked", file=name
        )
    return problem


def _status(error: Exception) -> int | None:
    response = getattr(error, "response", None)
    return getattr(response, "status_code", None)


def _copies(name: str) -> list[Path]:
    paths = [folder / name for folder in data_folders()]
    return [path for path in paths if path.is_file()]


def cache_folder() -> Path:
    folder = os.environ.get("GATVIZ_CACHE") or platformdirs.user_cache_dir("gatviz")
    return Path(folder).expanduser()


def _writable_cache_folder() -> Path:
    folder = cache_folder()
    with errors_about(
        "Set GATVIZ_CACHE to a folder that can be written, unlike {cache_folder}",
        cache_folder=folder,
    ):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return folder


def data_folders() -> list[Path]:
    own = os.environ.get("GATVIZ_DATA")
    return [Path(own).expanduser(), cache_folder()] if own else [cache_folder()]

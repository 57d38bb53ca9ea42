"""Opening a .gatviz file, of either kind."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from gatviz.core.archive import read_file, unpack
from gatviz.core.attention import Attention
from gatviz.core.attention_file import attention_from
from gatviz.core.errors import errors_about
from gatviz.model.training.run import Run
from gatviz.model.training.run_file import run_from

Saved: TypeAlias = Run | Attention


def load_run(path: str | PathLike[str]) -> Run:
    """Open the file at `path`, which `Run.save` of any release wrote.

    >>> run.save("karate.gatviz")
    >>> gatviz.load_run("karate.gatviz").test_score == run.test_score
    True
    """
    refusal = f"{path} holds attention but no weights; use gatviz.load_attention."
    return load_saved(path).require_run(refusal)


def load_attention(path: str | PathLike[str]) -> Attention:
    """Open the file at `path`, which `Attention.save` or `Run.save` wrote, for its attention.

    >>> attention.save("karate.gatviz")
    >>> gatviz.load_attention("karate.gatviz")
    <Attention on 'karate': 4 + 1 heads>
    """
    return load_saved(path).attention()


def load_saved(path: str | PathLike[str]) -> Saved:
    return saved_from_bytes(read_file(path), Path(path).name)


def saved_from_bytes(data: bytes, name: str) -> Saved:
    archive = unpack(data, name)
    if archive.manifest["kind"] == "attention":
        return attention_from(archive)
    with errors_about("{name} is damaged", name=name):
        return run_from(archive)

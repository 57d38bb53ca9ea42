"""The catalogue's sentences."""

from dataclasses import replace

from gatviz.core.graph import Graph


def treebank(name: str, files: dict[str, bytes]) -> Graph:
    from gatviz.readers.files import read_files
    from gatviz.readers.interpreting import interpret
    from gatviz.readers.raw import Choices

    raw = read_files(list(files.items()), Choices())
    return replace(interpret(raw, Choices()).graph, name=name)

"""Bring each gettext catalogue up to date with the English. New messages are left empty.

python -m scripts.update_catalogue
"""

import ast
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

import gatviz
from gatviz.core.grammar import PARTS_OF_SPEECH, POSTPOSITION, ROLES
from gatviz.core.graph_parts import BONDS, SPLITS
from gatviz.core.limits import LIMITS
from gatviz.core.names import PATTERNS
from gatviz.core.recipe import CHOICES, PRESETS, Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.core.task import TASKS
from gatviz.course.script import templates_in_course
from gatviz.datasets.catalogue import CARDS, CATALOGUE
from gatviz.datasets.published import CLASS_NAMES
from gatviz.drawing.script import templates_in_script
from gatviz.interop.checkpoints.rebuild import ASSUMPTION_CHOICES
from gatviz.messages import LANGUAGES
from gatviz.messages.notes import NOTES
from gatviz.playground.script import templates_in_playground
from gatviz.readers.molecules.chemistry import ATOM_FACTS, BOND_FACTS
from gatviz.ui.open.choices import OWN_CHOICES

PACKAGE = Path(gatviz.__file__).parent
# Each function that takes a message, and as which argument.
TAKES_WORDS = {
    "tr": 0, "Message": 0, "GatvizError": 0, "errors_about": 0, "require_range": 0,
    "require_choice": 0, "expect": 1, "check_indices": 4,
}  # fmt: skip
# Only programs and the command line reach these, and they speak English.
NOT_IN_THE_APP = (
    "interop/capture/", "cli/", "figures/export.py", "datasets/loading.py", "model/saved.py",
    "analysis/own_values.py", "analysis/series.py", "analysis/attribution.py", "interop/arrays.py",
    "interop/checkpoints/to_pyg.py", "site/folder.py",
    "readers/networks/objects.py",
)  # fmt: skip
# Words that reach a message as a value.
VALUES = (
    # Names in the built-in graphs
    "colour witness", "shape witness", "green circle", "green square", "purple circle",
    "purple square", "athlete", "musician", "Mr. Hi", "Officer", "matching key", "same community",
    "has acid group", "no acid group", "COOH atoms", "mutagen", "not a mutagen",
    "NO₂ and NH₂ atoms", "NO₂ atoms", "NH₂ atoms", "stays out", "crosses",
    "log solubility (mol/l)",
    "is colour witness", "is shape witness", "is decoy", "is green", "is purple", "is circle",
    "is square", "hours of sport", "hours of music",
    # Nouns
    "node", "edge", "graph", "molecule", "run", "{count:node|nodes}", "{count:graph|graphs}",
    "{count:molecule|molecules}", "word", "sentence", "{count:word|words}",
    "{count:sentence|sentences}",
    # The roles of columns
    "sender", "receiver", "id", "smiles", "name", "split", "target", "weight", "feature",
    "edge feature",
    # Measures, settings and dialects
    "accuracy", "self", "same class", "known group", "graph seed", "DGL's tutorial",
    # Only in stores and run files that earlier releases wrote
    "inferred from the loss on training and validation nodes: {losses}",
    "assumed, as in the paper; weights do not record it",
    "assumed, as in PyG's nn.GAT; weights do not record it",
)  # fmt: skip


def worded_arguments() -> Iterator[tuple[str, ast.expr]]:
    """Each argument that is a message, with its file.

    Babel's own extractor loses its place in a call whose arguments hold other calls.
    """
    for path in sorted(PACKAGE.rglob("*.py")):
        file = path.relative_to(PACKAGE).as_posix()
        if file.startswith(NOT_IN_THE_APP):
            continue
        tree = ast.parse(path.read_text("utf-8"))
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            function = ast.unparse(call.func)
            if function in TAKES_WORDS:
                yield file, call.args[TAKES_WORDS[function]]


def in_code() -> Iterator[str]:
    for _, argument in worded_arguments():
        if isinstance(argument, ast.Constant):
            yield str(argument.value)


def in_tables() -> Iterator[str]:
    yield from NOTES.values()
    yield from PATTERNS
    for card in CARDS.values():
        yield from card.values()


def settings() -> Iterator[str]:
    """Their names and their choices, which the pages translate where they show them."""
    names = [field.name for field in fields(Recipe)] + ["stop"]
    for entry in CATALOGUE.values():
        for name, dial in entry.dials.items():
            names.append(name)
            yield dial.label
    for name in names:
        yield name.replace("_", " ")
    for choices in (CHOICES | ASSUMPTION_CHOICES).values():
        yield from (choice for choice in choices if isinstance(choice, str))
    yield from (*ATTENTION_KINDS.values(), *LIMITS, *OWN_CHOICES, *PRESETS, *TASKS)


def names_in_graphs() -> Iterator[str]:
    yield from (*BONDS, *CATALOGUE, *SPLITS, *ROLES.values(), *POSTPOSITION)
    yield from (*ATOM_FACTS, *BOND_FACTS, *(f"{kind} bonds" for kind in BONDS))
    for words in PARTS_OF_SPEECH.values():
        yield from words
    for graph, classes in CLASS_NAMES.items():
        if graph != "wisconsin":  # whose classes are only numbered
            yield from classes
    for line in (PACKAGE / "datasets/familiar.smi").read_text("utf-8").splitlines():
        _smiles, name = line.split("\t")
        yield name


def template() -> Catalog:
    messages = Catalog(project="gatviz", version=gatviz.__version__)
    in_scripts = templates_in_script() | templates_in_playground() | templates_in_course()
    sources = in_tables(), in_code(), in_scripts, settings(), names_in_graphs(), VALUES
    for source in sources:
        for text in source:
            messages.add(text)
    return messages


def main() -> None:
    for code in LANGUAGES.keys() - {"en"}:
        path = PACKAGE / "messages" / f"{code}.po"
        with path.open("rb") as file:
            known = read_po(file)
        known.update(template(), no_fuzzy_matching=True, update_creation_date=False)
        for message in known:
            message.flags.clear()  # Babel takes "0%" and "{a:b|c}" for Python's formats
        with path.open("wb") as file:
            write_po(file, known, width=0, ignore_obsolete=True, sort_output=True)


if __name__ == "__main__":
    main()

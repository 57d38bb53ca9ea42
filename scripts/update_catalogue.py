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
from gatviz.core.graph_parts import BONDS, SPLITS
from gatviz.core.limits import LIMITS
from gatviz.core.names import PATTERNS
from gatviz.core.recipe import CHOICES, PRESETS, Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.core.task import TASKS
from gatviz.datasets.catalogue import CARDS, CATALOGUE
from gatviz.datasets.published import CLASS_NAMES
from gatviz.drawing.script import templates_in_script
from gatviz.interop.checkpoints.rebuild import ASSUMPTION_CHOICES
from gatviz.messages import LANGUAGES
from gatviz.messages.notes import NOTES
from gatviz.ui.open.graphs import OWN_CHOICES

PACKAGE = Path(gatviz.__file__).parent
# Each function that takes a message, and as which argument.
TAKES_WORDS = {
    "tr": 0, "Message": 0, "GatvizError": 0, "errors_about": 0, "require_range": 0,
    "require_choice": 0, "expect": 1, "check_indices": 4,
}  # fmt: skip
# Only programs and the command line reach these, and they speak English.
NOT_IN_THE_APP = (
    "interop/capture/", "cli/", "figures/export.py", "datasets/loading.py", "model/saved.py",
    "analysis/series.py", "analysis/attribution.py", "interop/arrays.py",
    "interop/checkpoints/to_pyg.py", "readers/networks/objects.py",
)  # fmt: skip
# Words that reach a message as a value.
VALUES = (
    # Names in the built-in graphs
    "colour witness", "shape witness", "green circle", "green square", "purple circle",
    "purple square", "athlete", "musician", "Mr. Hi", "Officer", "matching key", "same community",
    "has acid group", "no acid group", "COOH atoms", "mutagen", "not a mutagen",
    "NO₂ and NH₂ atoms", "NO₂ atoms", "NH₂ atoms", "stays out", "crosses",
    "log solubility (mol/l)",
    # Nouns
    "node", "edge", "graph", "molecule", "run", "{count:node|nodes}", "{count:graph|graphs}",
    "{count:molecule|molecules}",
    # The roles of columns
    "sender", "receiver", "id", "smiles", "name", "split", "target", "weight", "feature",
    "edge feature",
    # Measures, settings and dialects
    "accuracy", "self", "same class", "known group", "graph seed", "DGL's tutorial",
    # Only in stores and run files that earlier releases wrote
    "assumed, as in the paper; weights do not record it",
    "assumed, as in PyG's nn.GAT; weights do not record it",
)  # fmt: skip


def worded_arguments() -> Iterator[tuple[str, ast.expr]]:
    """Babel's own extractor loses its place in a call whose arguments hold other calls."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if (file := path.relative_to(PACKAGE).as_posix()).startswith(NOT_IN_THE_APP):
            continue
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and (name := ast.unparse(call.func)) in TAKES_WORDS:
                yield file, call.args[TAKES_WORDS[name]]


def in_code() -> Iterator[str]:
    return (str(each.value) for _, each in worded_arguments() if isinstance(each, ast.Constant))


def in_tables() -> Iterator[str]:
    yield from NOTES.values()
    yield from PATTERNS
    for card in CARDS.values():
        yield from card.values()


def values() -> Iterator[str]:
    """Settings, choices and names, which the pages translate where they show them."""
    dials = [pair for entry in CATALOGUE.values() for pair in entry.dials.items()]
    settings = [*(each.name for each in fields(Recipe)), *(name for name, _ in dials), "stop"]
    choices = [each for group in (CHOICES | ASSUMPTION_CHOICES).values() for each in group]
    molecules = (PACKAGE / "datasets/familiar.smi").read_text("utf-8").splitlines()
    yield from [
        *(name.replace("_", " ") for name in settings),
        *(dial.label for _, dial in dials),
        *(each for each in choices if isinstance(each, str)),
        *(name for graph, names in CLASS_NAMES.items() if graph != "wisconsin" for name in names),
        *(line.split(" ", 1)[1] for line in molecules),
        *ATTENTION_KINDS.values(), *BONDS, *CATALOGUE, *LIMITS,
        *OWN_CHOICES, *PRESETS, *SPLITS, *TASKS,
    ]  # fmt: skip


def template() -> Catalog:
    messages = Catalog(project="gatviz", version=gatviz.__version__)
    for text in (*in_tables(), *in_code(), *templates_in_script(), *values(), *VALUES):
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

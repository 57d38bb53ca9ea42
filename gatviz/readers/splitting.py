"""A graph's split, with the notes that say how it was made."""

from dataclasses import replace

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import SPLITS, TEST, TRAIN
from gatviz.core.splits import (
    scaffold_split,
    set_split,
    strata_of,
    stratified_split,
    with_validation,
)
from gatviz.messages.notes import Note, Notes
from gatviz.readers.columns.given_split import GivenSplit
from gatviz.readers.molecules.chemistry import copy_numbers, scaffold_numbers


def with_made_split(graph: Graph, kind: str) -> Graph:
    """`kind` is "random" or "scaffold"."""
    if kind == "scaffold":
        if not graph.smiles:
            raise GatvizError(
                "A scaffold split needs SMILES, which {file} does not have.", file=graph.name
            )
        split = _by_example(graph, scaffold_split(scaffold_numbers(graph.smiles)))
        note = Note("scaffold_split")
    elif graph.predicts_graphs:
        split = set_split(_strata(graph), _copies(graph))
        note = Note("molecule_split" if graph.smiles else "set_split")
    elif graph.num_graphs >= len(SPLITS[1:]):
        one_stratum = np.zeros(graph.num_graphs, int)
        split = set_split(one_stratum, _copies(graph))[graph.members]
        note = Note("split_by_graph")
    else:
        split = stratified_split(_strata(graph))
        note = Note("made_split")
    return replace(graph, split=split, split_kind=kind, notes=(*graph.notes, note))


def with_given_split(graph: Graph, given: GivenSplit) -> Graph:
    split = given.parts
    copies = _by_example(graph, _copies(graph)) if graph.is_set else np.arange(len(split))
    notes = Notes(graph.notes)
    notes.add("given_split", given.columns)
    if given.test_fold is not None:
        notes.add("test_fold", fold=given.test_fold)
    if given.needs_validation:
        split = with_validation(split, _strata(graph), copies)
        notes.add("made_validation")
    seen = np.isin(copies[split == TEST], copies[split == TRAIN])
    if graph.predicts_graphs:
        notes.add("test_in_training", np.flatnonzero(seen))
    return replace(graph, split=split, split_kind="given", notes=tuple(notes))


def _strata(graph: Graph) -> Array:
    return strata_of(graph.task, graph.labels, graph.values)


def _copies(graph: Graph) -> Array:
    """For each graph, a number that only its copies share."""
    if graph.is_text:
        return np.unique(graph.graph_names, return_inverse=True)[1]
    return copy_numbers(graph.smiles) if graph.smiles else np.arange(graph.num_graphs)


def _by_example(graph: Graph, by_graph: Array) -> Array:
    return by_graph if graph.predicts_graphs else by_graph[graph.members]

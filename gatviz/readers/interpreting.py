"""Give a raw graph's columns their meaning, and say what was decided."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import UNLABELLED, SourceColumns
from gatviz.core.limits import check_limit
from gatviz.core.task import TASKS
from gatviz.messages import Message
from gatviz.messages.notes import Notes
from gatviz.readers.columns import names
from gatviz.readers.columns.assays import with_qualifiers
from gatviz.readers.columns.communities import communities
from gatviz.readers.columns.edges import EdgeReader
from gatviz.readers.columns.features import (
    MAX_NODE_CATEGORIES,
    Encoded,
    add_substitute,
    adjacency_of,
    encode_columns,
)
from gatviz.readers.columns.given_split import GivenSplit
from gatviz.readers.columns.table import RANDOM, SCAFFOLD, ColumnTable
from gatviz.readers.columns.target_rules import among_known_targets, find_targets
from gatviz.readers.columns.targets import Targets, chosen_columns, read_targets
from gatviz.readers.molecules.encoding import as_molecules
from gatviz.readers.networks.sentences import with_common_words
from gatviz.readers.raw import NONE, Choices, RawGraph
from gatviz.readers.splitting import with_given_split, with_made_split

COMMUNITIES = "communities"
SUBSTITUTES = ("identity", "structural")


@dataclass(frozen=True)
class Reading:
    graph: Graph
    made: Choices  # what was used, whether the user or gatviz chose it
    offered: dict[str, list[str]]  # the alternatives for each choice


def interpret(raw: RawGraph, choices: Choices) -> Reading:
    if not raw.ids:
        raise GatvizError("{file} has no nodes.", file=raw.name)
    return _Interpreter(raw, choices).read()


def _nodes_have_targets(raw: RawGraph, choices: Choices) -> bool:
    """Of a set. They do only where the table of graphs has none."""
    if choices.label:
        first = choices.label if isinstance(choices.label, str) else choices.label[0]
        wanted = [first, first.partition(",")[0]]
    else:
        wanted = raw.target_columns
    if wanted:
        is_of_graphs = any(names.find(raw.graph_table.columns, title) for title in wanted)
        return not is_of_graphs and any(names.find(raw.nodes.columns, each) for each in wanted)
    could_be_targets = set(map(names.key, raw.graph_table)) - {"name", "split", "id"}
    return not could_be_targets and names.first_of(raw.nodes, names.CLASSES) is not None


class _Interpreter:
    """Each role takes its columns; what is left of the nodes' becomes the features."""

    def __init__(self, raw: RawGraph, choices: Choices) -> None:
        self.raw = raw
        self.choices = choices
        self.file = raw.node_file or raw.name
        self.notes = Notes(raw.notes)
        self.made = dict(raw.made)
        self.parts = dict(raw.ready)  # of the Graph
        self.whole_columns: set[str] = set()  # those that the features give back
        self.is_set = raw.members is not None
        self.predicts_graphs = self.is_set and not _nodes_have_targets(raw, choices)
        self.nodes = self._table(raw.nodes, len(raw.ids))
        self.graphs = self._table(
            raw.graph_table, 1 if raw.members is None else raw.members[-1] + 1
        )
        self.examples = self.graphs if self.predicts_graphs else self.nodes  # which has the targets

    def _table(self, columns: pd.DataFrame, rows: int) -> ColumnTable:
        whole = columns.reindex(range(rows), fill_value="")
        return ColumnTable(whole, self.file, self.choices, self.made, self.notes)

    def read(self) -> Reading:
        raw = self.raw
        self.check_choices()
        # The order matters: a column that one role has taken is not offered to the next.
        target_columns = self.chosen_targets()
        given_split = self.given_split()
        self.parts.setdefault("positions", self.nodes.take_positions())
        smiles = []
        if self.is_set:
            smiles = self.take_smiles()
            self.name_graphs(smiles)
        if target_columns is None:
            target_columns = self.found_targets()
        node_names = self.parts.pop("names", None) or self.node_names()
        targets = self.targets(target_columns, node_names)
        features = self.features(targets.labels)
        edges, edge_rows = EdgeReader(raw, self.choices, self.parts, self.made, self.notes).read()
        graph = build_graph(
            title_of(raw.name),
            raw.ids,
            edges,
            names=node_names,
            features=features,
            task=targets.task,
            labels=targets.labels,
            class_names=targets.class_names,
            values=targets.values,
            target_names=targets.target_names,
            split=np.zeros(len(targets.labels)),
            members=raw.members,
            predicts_graphs=self.predicts_graphs,
            source_columns=self.source_columns(edges, edge_rows),
            notes=self.notes,
            **self.parts,
        )
        if smiles and graph.bonds is None:
            graph = as_molecules(graph, smiles)
        if given_split:
            graph = with_given_split(graph, given_split)
        else:
            graph = with_made_split(graph, self.made["split"])
        if graph.is_text and self.choices.features is None:
            graph = with_common_words(graph)
        return Reading(graph, Choices(**self.made), self.offered(graph))

    def given_split(self) -> GivenSplit | None:
        """A set's table of graphs has it, or else the nodes that have the targets."""
        if self.predicts_graphs or not self.is_set:
            return self.examples.take_split(self.predicts_graphs)
        if names.find(self.nodes.columns, self.choices.split or ""):
            return self.nodes.take_split(False)
        of_graphs = self.graphs.take_split(True)
        if of_graphs:
            return replace(of_graphs, parts=of_graphs.parts[self.raw.members])
        return self.nodes.take_split(False)

    def node_names(self) -> list[str]:
        return self.raw.ids if self.is_set else self.nodes.take_names(self.raw.ids)

    def source_columns(self, edges: Array, edge_rows: Array | slice) -> SourceColumns:
        table = self.nodes.columns
        spare = [title for title in table if title not in self.whole_columns]
        of_edges = self.raw.edge_columns
        if of_edges.columns.empty:
            return SourceColumns(table[spare], of_edges, np.empty((0, 2), int))
        return SourceColumns(table[spare], of_edges.iloc[edge_rows], edges)

    def check_choices(self) -> None:
        """Only the readers of tables act on these roles."""
        for role in ("sender", "receiver", "id", "smiles"):
            if getattr(self.choices, role) and role not in self.raw.made:
                raise GatvizError(
                    "{file} has no table with a {role} column to choose.",
                    file=self.raw.name,
                    role=Message(role),
                )

    def offered(self, graph: Graph) -> dict[str, list[str]]:
        titles = list(self.examples.columns)
        edge_titles = list(self.raw.edge_columns)
        return self.raw.offered | {
            "label": titles if self.predicts_graphs else [*titles, COMMUNITIES],
            "task": list(TASKS),
            "name": [*titles, NONE],
            "split": [*titles, RANDOM, SCAFFOLD] if graph.smiles else [*titles, RANDOM],
            "features": [] if "bonds" in self.raw.ready else [*self.nodes.columns, *SUBSTITUTES],
            "weight": [*edge_titles, NONE],
            "edge_features": edge_titles,
        }

    def take_smiles(self) -> list[str]:
        """Those of a set that has features of its own, and SMILES only beside them."""
        column = names.smiles_column(list(self.graphs.columns))
        if not column:
            return []
        self.graphs.drop([column])
        return list(self.graphs.columns[column])

    def name_graphs(self, smiles: list[str]) -> None:
        numbered = [f"graph {at}" for at in range(len(self.graphs.columns))]
        ready = self.parts.get("graph_names") or self.parts.get("smiles", ())
        fallback = list(ready) or smiles or numbered
        self.parts["graph_names"] = tuple(self.graphs.take_names(fallback, names.GRAPH_NAMES))

    def adjacency(self) -> sparse.csr_array:
        return adjacency_of(self.raw.edges, len(self.raw.ids))

    def chosen_targets(self) -> list[str] | None:
        """The user's columns, none for communities, or None if the choice is left to the rules."""
        wanted = self.choices.label
        if not wanted:
            return None
        if wanted == COMMUNITIES and not self.predicts_graphs:
            return []
        columns = chosen_columns(list(self.examples.columns), wanted, self.file)
        self.examples.drop([*columns, *self.raw.target_columns])
        return columns

    def found_targets(self) -> list[str]:
        known = self.raw.target_columns
        table = self.examples.rest
        if len(known) == 1:
            columns = known
        elif known:
            columns = among_known_targets(table[known], self.file)
        else:
            table = table.drop(columns=names.drawing_style(table))
            columns = find_targets(table, self.predicts_graphs, self.file)
        if not columns:
            self.check_communities_can_stand_in(list(table))
        self.examples.drop([*columns, *known])
        return columns

    def check_communities_can_stand_in(self, other_columns: list[str]) -> None:
        if any(note.id == "unusable_labels" for note in self.notes):
            raise GatvizError(
                "Give a list of graphs to learn a target for each graph, or choose communities"
                " as the Target (`label`): the labels of {file} are not one for each node.",
                file=self.file,
            )
        if self.predicts_graphs:
            raise GatvizError(
                "Add a column to learn, or name it as the Target column (`label`): {file} has"
                " no column of targets. Its other columns are: {items}.",
                file=self.file,
                items=names.listed(other_columns),
            )

    def targets(self, columns: list[str], node_names: list[str]) -> Targets:
        if columns:
            targets = self.column_targets(columns)
            self.made["label"] = columns[0] if len(columns) == 1 else columns
        else:
            targets = self.community_targets(node_names)
            self.made["label"] = COMMUNITIES
        self.made["task"] = targets.task
        blanks = np.flatnonzero(targets.strata == UNLABELLED)
        self.notes.add("no_target" if self.predicts_graphs else "unlabelled", blanks)
        return targets

    def column_targets(self, columns: list[str]) -> Targets:
        is_array = set(columns) <= set(self.raw.target_columns)
        table = self.examples.columns
        targets = read_targets(table[columns], self.choices.task, is_array, self.file, self.notes)
        targets = with_qualifiers(table, targets, self.notes)
        if is_array and self.raw.class_names is not None:
            stated = [self.raw.class_names[int(at)] for at in targets.class_names]
            targets = replace(targets, class_names=stated)
        return targets

    def community_targets(self, node_names: list[str]) -> Targets:
        if self.choices.task not in (None, "classes"):
            raise GatvizError(
                "Choose a Target (`label`): {file} has no column that is clearly one.",
                file=self.file,
            )
        targets, method = communities(self.adjacency(), node_names)
        self.notes.add("communities" if self.choices.label else "no_classes", method=method)
        return targets

    def features(self, labels: Array) -> Features:
        if self.choices.features is None:
            table = self.unused_columns()
            substitute = None
            forced = self.raw.type_columns
        else:
            table, substitute = self.chosen_features(self.choices.features)
            forced = list(table)
        encoded = Encoded()
        if self.raw.features is not None and not substitute:
            encoded.add(self.ready_features(self.raw.features), [])
        node_labels = np.full(len(table), UNLABELLED) if self.predicts_graphs else labels
        encode_columns(
            encoded, table, node_labels, forced, MAX_NODE_CATEGORIES, self.file, self.notes
        )
        if substitute or not encoded.blocks:
            add_substitute(encoded, substitute, self.adjacency(), self.notes, self.is_set)
        self.made["features"] = encoded.columns
        self.whole_columns = set(encoded.columns) - set(encoded.filled)
        are_all_named = len(encoded.names) == len(encoded.scaling)
        self.parts.setdefault("feature_names", tuple(encoded.names) if are_all_named else ())
        self.parts["feature_scaling"] = encoded.scaling_array()
        return encoded.matrix()

    def unused_columns(self) -> pd.DataFrame:
        style = names.drawing_style(self.nodes.rest)
        self.notes.add("left_style", style)
        self.nodes.drop(style)
        return self.nodes.rest

    def chosen_features(self, wanted: Sequence[str] | str) -> tuple[pd.DataFrame, str | None]:
        """The columns to encode, and the substitute that the user asked for beside them."""
        if "bonds" in self.raw.ready:
            raise GatvizError(
                "{file}: atoms get their features from RDKit, not from columns.", file=self.raw.name
            )
        if isinstance(wanted, str):
            wanted = [wanted]
        table = self.nodes.columns
        asked = (kind for kind in SUBSTITUTES if kind in wanted and kind not in table)
        substitute = next(asked, None)
        titles = [each for each in wanted if each != substitute]
        return table[chosen_columns(list(table), titles, self.file, "feature")], substitute

    def ready_features(self, features: Features) -> Features:
        """As float32, with 0 in place of whatever is not finite."""
        size = len(self.raw.ids)
        name = self.raw.name
        if features.ndim != 2 or features.shape[0] != size or not features.shape[1]:
            raise GatvizError(
                "{file}: its features have the shape {shape}, for {count:node|nodes}.",
                file=name,
                shape=features.shape,
                count=size,
            )
        check_limit("features", features.shape[1], name)
        check_limit("feature values", features.size, name)
        with np.errstate(over="ignore"):
            features = features.astype(np.float32)
        values = features.data if sparse.issparse(features) else features
        is_unusable = ~np.isfinite(values)
        if is_unusable.any():
            self.notes.add("zeroed", count=int(is_unusable.sum()))
            values[is_unusable] = 0
        return features


def title_of(file: str) -> str:
    """The graph's name: "quakers" for "quakers-edges.csv.gz"."""
    file = file.partition(", sheet ")[0]
    stem = PurePath(file.removesuffix(".gz")).stem
    subject = re.sub(r"(?i)[-_ .]*(edges|edgelist|links)$", "", stem)
    return subject or stem or "graph"

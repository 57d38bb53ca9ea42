"""Give a raw graph's columns their meaning, and say what was decided."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import UNLABELLED
from gatviz.core.limits import check_limit
from gatviz.core.task import TASKS
from gatviz.messages import Message
from gatviz.messages.notes import Note, Notes
from gatviz.messages.quoting import some
from gatviz.readers.columns import names
from gatviz.readers.columns.assays import with_qualifiers
from gatviz.readers.columns.communities import communities
from gatviz.readers.columns.features import (
    MAX_EDGE_CATEGORIES,
    MAX_NODE_CATEGORIES,
    Encoded,
    encode_columns,
    substitute_features,
)
from gatviz.readers.columns.table import RANDOM, SCAFFOLD, ColumnTable
from gatviz.readers.columns.target_rules import among_known_targets, find_targets
from gatviz.readers.columns.targets import Targets, chosen_columns, read_targets
from gatviz.readers.columns.values import numbers
from gatviz.readers.molecules.encoding import as_molecules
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


class _Interpreter:
    """Each role takes its columns; what is left of the nodes' becomes the features."""

    def __init__(self, raw: RawGraph, choices: Choices) -> None:
        self.raw = raw
        self.choices = choices
        self.file = raw.node_file or raw.name
        self.notes = Notes(raw.notes)
        self.made = dict(raw.made)
        self.parts = dict(raw.ready)  # of the Graph
        self.predicts_graphs = raw.members is not None
        self.nodes = self.examples = self._table(raw.nodes, len(raw.ids))
        if raw.members is not None:
            self.examples = self._table(raw.graph_table, raw.members[-1] + 1)

    def _table(self, columns: pd.DataFrame, rows: int) -> ColumnTable:
        whole = columns.reindex(range(rows), fill_value="")
        return ColumnTable(whole, self.file, self.choices, self.made, self.notes)

    def read(self) -> Reading:
        raw = self.raw
        for role in ("sender", "receiver", "id", "smiles"):
            if getattr(self.choices, role) and role not in raw.made:
                raise GatvizError(
                    "{file} has no table with a {role} column to choose.",
                    file=raw.name,
                    role=Message(role),
                )
        target_columns = self.chosen_targets()
        given_split = self.examples.split(self.predicts_graphs)
        self.parts.setdefault("positions", self.nodes.positions())
        smiles = self.name_graphs() if self.predicts_graphs else []
        if target_columns is None:
            target_columns = self.found_targets()
        node_names = raw.ids if self.predicts_graphs else self.nodes.names(raw.ids)
        targets = self.targets(target_columns, node_names)
        features = self.features(targets.labels)
        edges = self.edges()
        graph = build_graph(
            _title(raw.name),
            raw.ids,
            edges,
            names=node_names,
            features=features,
            split=np.zeros(len(targets.labels)),
            members=raw.members,
            notes=self.notes,
            **vars(targets),
            **self.parts,
        )
        if smiles and graph.bonds is None:
            graph = as_molecules(graph, smiles)
        if given_split:
            graph = with_given_split(graph, given_split)
        else:
            graph = with_made_split(graph, self.made["split"])
        return Reading(graph, Choices(**self.made), self.offered(graph))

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

    def name_graphs(self) -> list[str]:
        """Returns the SMILES that the graphs' own table has, if any."""
        examples = self.examples
        column = names.smiles_column(list(examples.columns))
        smiles = list(examples.columns[column]) if column else []
        examples.drop([column] if column else [])
        numbered = [f"graph {at}" for at in range(len(examples.columns))]
        fallback = list(self.raw.ready.get("smiles", ())) or smiles or numbered
        self.parts["graph_names"] = tuple(examples.names(fallback, names.GRAPH_NAMES))
        return smiles

    def adjacency(self) -> sparse.csr_array:
        ends = self.raw.edges[self.raw.edges[:, 0] != self.raw.edges[:, 1]]
        size = len(self.raw.ids)
        one_way = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(size, size))
        return ((one_way + one_way.T) > 0).astype(float)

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
        table = self.examples.table
        if len(known) == 1:
            columns = known
        elif known:
            columns = among_known_targets(table[known], self.file)
        else:
            table = table.drop(columns=names.drawing_style(table))
            columns = find_targets(table, self.predicts_graphs, self.file)
        if not columns and any(note.id == "unusable_labels" for note in self.notes):
            raise GatvizError(
                "Give a list of graphs to learn a target for each graph, or choose communities"
                " as the Target (`label`): the labels of {file} are not one for each node.",
                file=self.file,
            )
        if self.predicts_graphs and not columns:
            raise GatvizError(
                "Add a column to learn, or name it as the Target column (`label`): {file} has"
                " no column of targets. Its other columns are: {items}.",
                file=self.file,
                items=some(table, 12) or Message("none"),
            )
        self.examples.drop([*columns, *known])
        return columns

    def targets(self, columns: list[str], node_names: list[str]) -> Targets:
        if columns:
            is_array = set(columns) <= set(self.raw.target_columns)
            table = self.examples.columns[columns]
            targets = read_targets(table, self.choices.task, is_array, self.file, self.notes)
            targets = with_qualifiers(self.examples.columns, targets, self.notes)
            if is_array and self.raw.class_names is not None:
                stated = [self.raw.class_names[int(at)] for at in targets.class_names]
                targets = replace(targets, class_names=stated)
        elif self.choices.task in (None, "classes"):
            labels, class_names, method = communities(self.adjacency(), node_names)
            self.notes.add("communities" if self.choices.label else "no_classes", method=method)
            targets = Targets("classes", labels, class_names)
        else:
            raise GatvizError(
                "Choose a Target (`label`): {file} has no column that is clearly one.",
                file=self.file,
            )
        self.made["label"] = columns if len(columns) > 1 else next(iter(columns), COMMUNITIES)
        self.made["task"] = targets.task
        blanks = np.flatnonzero(targets.strata == UNLABELLED)
        self.notes.add("no_target" if self.predicts_graphs else "unlabelled", blanks)
        return targets

    def features(self, labels: Array) -> Features:
        table, substitute = self.feature_columns()
        encoded = Encoded()
        if self.raw.features is not None and not substitute:
            encoded.add(self.ready_features(), [])
        forced = self.raw.type_columns if self.choices.features is None else list(table)
        node_labels = np.full(len(table), UNLABELLED) if self.predicts_graphs else labels
        encode_columns(
            encoded, table, node_labels, forced, MAX_NODE_CATEGORIES, self.file, self.notes
        )
        if substitute or not encoded.blocks:
            matrix, titles, kind = substitute_features(
                substitute, self.adjacency(), self.notes, self.predicts_graphs
            )
            encoded.add(matrix, titles)
            encoded.columns.append(kind)
        self.made["features"] = encoded.columns
        are_all_named = len(encoded.names) == len(encoded.scaling)
        self.parts.setdefault("feature_names", tuple(encoded.names) if are_all_named else ())
        self.parts["feature_scaling"] = encoded.scaling_array()
        return encoded.matrix()

    def feature_columns(self) -> tuple[pd.DataFrame, str | None]:
        """The columns to encode, and the substitute that the user asked for beside them."""
        wanted = self.choices.features
        if wanted is None:
            style = names.drawing_style(self.nodes.table)
            self.notes.add("left_style", style)
            self.nodes.drop(style)
            return self.nodes.table, None
        if "bonds" in self.raw.ready:
            raise GatvizError(
                "{file}: atoms get their features from RDKit, not from columns.", file=self.raw.name
            )
        wanted = [wanted] if isinstance(wanted, str) else wanted
        columns = self.nodes.columns
        asked = (kind for kind in SUBSTITUTES if kind in wanted and kind not in columns)
        substitute = next(asked, None)
        rest = [each for each in wanted if each != substitute]
        return columns[chosen_columns(list(columns), rest, self.file, "feature")], substitute

    def ready_features(self) -> Features:
        features: Any = self.raw.features
        size, name = len(self.raw.ids), self.raw.name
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
        if unusable := int((~np.isfinite(values)).sum()):
            self.notes.add("zeroed", count=unusable)
            values[~np.isfinite(values)] = 0
        return features

    def edges(self) -> Array:
        """The pairs of ends. What goes with them is added to `parts`."""
        raw = self.raw
        self.edge_features()
        self.edge_weights()
        directed = bool(raw.directed) if self.choices.directed is None else self.choices.directed
        self.parts["directed"] = self.made["directed"] = directed
        if raw.directed is None and self.choices.directed is None:
            self.notes.add("both_ways")
        if not (raw.directed and directed and raw.two_way is not None):
            return raw.edges
        for key in {"edge_weights", "edge_features"} & set(self.parts):
            self.parts[key] = np.concatenate([self.parts[key], self.parts[key][raw.two_way]])
        return np.vstack([raw.edges, raw.edges[raw.two_way, ::-1]])

    def edge_weights(self) -> None:
        table = self.raw.edge_columns
        wanted = self.choices.weight
        self.made["weight"] = NONE
        if wanted is None:
            column = names.first_of(table, names.WEIGHTS)
        else:
            column = None if wanted == NONE else names.named(table, wanted, "weight", self.raw.name)
        if column is None:
            return
        values, _ = numbers(table[column])
        if not np.isnan(values).all():
            self.parts["edge_weights"] = values
            self.made["weight"] = column
            self.notes.add("weights", column=repr(column))
        elif wanted:
            raise GatvizError(
                "Choose another Edge weight (`weight`): in {file}, the weight column {column!r}"
                " holds no numbers.",
                file=self.raw.name,
                column=column,
            )

    def edge_features(self) -> None:
        wanted = self.choices.edge_features
        table = self.raw.edge_columns
        ready = self.parts.pop("edge_features", None)
        ready_names = self.parts.pop("edge_feature_names", ())
        self.made["edge_features"] = []
        if wanted is False or wanted in (NONE, [NONE], []):
            return
        if wanted is None:
            refused = names.first_of(table, names.WEIGHTS) if self.choices.weight == NONE else None
            titles = [t for t in table if t != refused and not names.is_edge_style(table[t])]
            forced = self.raw.type_columns
        else:
            titles = forced = chosen_columns(list(table), wanted, self.raw.name, "edge feature")
        encoded = Encoded()
        if ready is not None:
            encoded.add(ready, ready_names)
        notes = Notes()
        unlabelled = np.full(len(table), UNLABELLED)
        encode_columns(
            encoded, table[titles], unlabelled, forced, MAX_EDGE_CATEGORIES, self.raw.name, notes
        )
        self.made["edge_features"] = encoded.columns
        if encoded.blocks:
            check_limit("feature values", len(encoded.names) * len(table), self.raw.name)
            matrix = encoded.matrix()
            self.parts["edge_features"] = matrix.toarray() if sparse.issparse(matrix) else matrix
            self.parts["edge_feature_names"] = tuple(encoded.names)
            self.parts["edge_scaling"] = encoded.scaling_array()
        self.notes += [note if note.is_doubt else Note("of_edges", note=note) for note in notes]
        self.notes.add("edge_features", encoded.names)


def _title(file: str) -> str:
    stem = PurePath(file.split(", sheet ")[0].removesuffix(".gz")).stem
    return re.sub(r"(?i)[-_ .]*(edges|edgelist|links)$", "", stem) or stem or "graph"

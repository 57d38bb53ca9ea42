"""Give a raw graph's columns their meaning, and say what was decided."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gatviz.errors import refusal
from gatviz.graph import (
    UNLABELLED,
    Array,
    Features,
    Graph,
    build_graph,
    random_split,
    stratified_split,
)
from gatviz.limits import check_limit
from gatviz.messages import Message, Note, Notes
from gatviz.readers import column_names as names
from gatviz.readers.classes import communities, guess_class_column
from gatviz.readers.column_table import RANDOM, SCAFFOLD, ColumnTable
from gatviz.readers.columns import is_whole, numbers
from gatviz.readers.features import encode_columns, side_by_side, substitute_features
from gatviz.readers.molecules import as_molecules, with_scaffold_split
from gatviz.readers.raw import NONE, Choices, RawGraph
from gatviz.readers.targets import chosen_columns, guess_graph_targets, read_targets
from gatviz.task import TASKS

COMMUNITIES = "communities"
SUBSTITUTES = ("identity", "structural")


@dataclass(frozen=True)
class Reading:
    graph: Graph
    made: Choices  # what was used, whether the user or gatviz chose it
    offered: dict[str, list[str]]  # the alternatives for each choice


def interpret(raw: RawGraph, choices: Choices) -> Reading:
    if not raw.ids:
        raise refusal("no_nodes", raw.name)
    return _Interpreter(raw, choices).read()


class _Interpreter:
    """Each role takes its columns; what is left of the nodes' becomes the features."""

    def __init__(self, raw: RawGraph, choices: Choices) -> None:
        self.raw, self.choices, self.file = raw, choices, raw.node_file or raw.name
        self.notes, self.made = Notes(raw.notes), dict(raw.made)
        self.is_set = raw.members is not None

        def table(columns: pd.DataFrame, rows: int) -> ColumnTable:
            whole = columns.reindex(range(rows), fill_value="")
            return ColumnTable(whole, self.file, choices, self.made, self.notes)

        self.nodes = self.examples = table(raw.nodes, len(raw.ids))
        if raw.members is not None:
            self.examples = table(raw.graph_table, raw.members[-1] + 1)

    def read(self) -> Reading:
        raw, examples, titles = self.raw, self.examples, list(self.examples.columns)
        for role in ("sender", "receiver", "id", "smiles"):
            if getattr(self.choices, role) and role not in raw.made:
                raise refusal("no_table", raw.name, role=Message(role))
        wanted = self.choices.label
        is_chosen = wanted is not None and (wanted != COMMUNITIES or self.is_set)
        targets = chosen_columns(titles, wanted, self.file) if wanted and is_chosen else []
        examples.drop([*targets, *raw.target_columns * is_chosen])
        split, parts = examples.split(), dict(raw.ready)
        parts.setdefault("positions", self.nodes.positions())
        smiles = names.smiles_column(titles) if self.is_set else None
        if self.is_set:
            examples.drop([smiles] if smiles else [])
            unnamed = list(examples.columns[smiles] if smiles else raw.ready.get("smiles", ()))
            unnamed = unnamed or [f"graph {at}" for at in range(len(examples.columns))]
            parts["graph_names"] = tuple(examples.names(unnamed, names.GRAPH_NAMES))
        if wanted is None:
            targets = self.guess_targets()
        node_names = raw.ids if self.is_set else self.nodes.names(raw.ids)
        parts |= self.targets(targets, node_names)
        features, feature_names = self.features(parts["labels"])
        parts.setdefault("feature_names", tuple(feature_names))
        if split is None:
            self.notes.add("random_split" if self.is_set else "made_split")
            strata = -1 * _is_blank(parts) if "values" in parts else parts["labels"]
            split = random_split(len(strata)) if self.is_set else stratified_split(strata)
        edges = self.edges(parts)
        graph = build_graph(
            _title(raw.name), raw.ids, edges, names=node_names, features=features, split=split,
            members=raw.members, notes=self.notes, **parts,
        )  # fmt: skip
        if smiles:
            graph = as_molecules(graph, list(examples.columns[smiles]))
        if self.choices.split == SCAFFOLD and SCAFFOLD not in titles:
            graph, self.made["split"] = with_scaffold_split(graph), SCAFFOLD
        offered = {
            "label": titles + [COMMUNITIES] * (not self.is_set),
            "task": list(TASKS),
            "name": [*titles, NONE],
            "split": [*titles, RANDOM] + [SCAFFOLD] * bool(graph.smiles),
            "features": [] if "bonds" in raw.ready else [*self.nodes.columns, *SUBSTITUTES],
            "weight": [*raw.edge_columns, NONE],
            "edge_features": list(raw.edge_columns),
        }
        return Reading(graph, Choices(**self.made), raw.offered | offered)

    def adjacency(self) -> sparse.csr_array:
        ends, size = self.raw.edges[self.raw.edges[:, 0] != self.raw.edges[:, 1]], len(self.raw.ids)
        one_way = sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(size, size))
        return ((one_way + one_way.T) > 0).astype(float)

    def guess_targets(self) -> list[str]:
        known, table = self.raw.target_columns, self.examples.table
        if len(known) == 1:
            targets = known
        elif known or self.is_set:
            targets = guess_graph_targets(table[known] if known else table, self.file, self.notes)
        else:
            targets = list(filter(None, [guess_class_column(table, self.notes)]))
        self.examples.drop([*targets, *known])
        return targets

    def targets(self, columns: list[str], node_names: list[str]) -> dict[str, Any]:
        task = self.choices.task
        if not columns:
            if task not in (None, "classes"):
                raise refusal("which_target", self.file)
            labels, class_names, method = communities(self.adjacency(), node_names)
            self.notes.add("communities" if self.choices.label else "no_classes", method=method)
            parts: dict[str, Any] = {
                "task": "classes",
                "labels": labels,
                "class_names": class_names,
            }
        else:
            table, stated = self.examples.columns[columns], self.raw.class_names
            if len(columns) == 1 and names.key(columns[0]) in names.CLASSES:
                task = task or ("classes" if is_whole(table.iloc[:, 0]) else None)
            parts = read_targets(table, task, self.file, self.notes)
            if stated is not None and columns == ["class"]:
                parts["class_names"] = [stated[int(at)] for at in parts["class_names"]]
        self.made["label"] = columns if len(columns) > 1 else next(iter(columns), COMMUNITIES)
        self.made["task"] = parts["task"]
        self.notes.add(
            "no_target" if self.is_set else "unlabelled", np.flatnonzero(_is_blank(parts))
        )
        return parts

    def features(self, labels: Array) -> tuple[Features, list[str]]:
        wanted, raw, columns = self.choices.features, self.raw, self.nodes.columns
        wanted = [wanted] if isinstance(wanted, str) else wanted
        asked = (kind for kind in SUBSTITUTES if kind in (wanted or ()) and kind not in columns)
        substitute, is_forced = next(asked, None), wanted is not None
        if wanted is None:
            self.notes.add("left_style", style := names.drawing_style(self.nodes.table))
            self.nodes.drop(style)
            table = self.nodes.table
        elif "bonds" in raw.ready:
            raise refusal("atom_features", raw.name)
        else:
            rest = [each for each in wanted if each != substitute]
            table = columns[chosen_columns(list(columns), rest, self.file, "feature")]
        labels = np.full(len(table), UNLABELLED) if self.is_set else labels
        matrix, titles, used = encode_columns(table, labels, is_forced, self.file, self.notes)
        blocks = [] if matrix is None else [matrix]
        if raw.features is not None and not substitute:
            blocks, titles = [self.ready_features(), *blocks], []
        if substitute or not blocks:
            matrix, more, kind = substitute_features(
                substitute, self.adjacency(), self.notes, self.is_set
            )
            blocks, titles, used = [*blocks, matrix], more and titles + more, [*used, kind]
        self.made["features"] = used
        return side_by_side(blocks), titles

    def ready_features(self) -> Features:
        features: Any = self.raw.features
        size, name = len(self.raw.ids), self.raw.name
        if features.ndim != 2 or features.shape[0] != size or not features.shape[1]:
            raise refusal("feature_shape", name, shape=features.shape, count=size)
        check_limit("features", features.shape[1], name)
        check_limit("feature values", features.size, name)
        with np.errstate(over="ignore"):
            features = features.astype(np.float32)
        values = features.data if sparse.issparse(features) else features
        if unusable := int((~np.isfinite(values)).sum()):
            self.notes.add("zeroed", count=unusable)
            values[~np.isfinite(values)] = 0
        return features

    def edges(self, parts: dict[str, Any]) -> Array:
        """The pairs of ends. What goes with them is added to `parts`."""
        raw, wanted = self.raw, self.choices.weight
        edges, column = raw.edges, names.first_of(raw.edge_columns, names.WEIGHTS)
        self.edge_features(parts, unused=[column] if wanted == NONE else [])
        if wanted is not None:
            column = (
                None
                if wanted == NONE
                else names.named(raw.edge_columns, wanted, "weight", raw.name)
            )
        self.made["weight"] = NONE
        if column and not np.isnan(values := numbers(raw.edge_columns[column])[0]).all():
            parts["edge_weights"], self.made["weight"] = values, column
            self.notes.add("weights", column=repr(column))
        elif column and wanted:
            raise refusal("weight_text", raw.name, column=column)
        directed = bool(raw.directed) if self.choices.directed is None else self.choices.directed
        parts["directed"] = self.made["directed"] = directed
        if raw.directed is None and self.choices.directed is None:
            self.notes.add("both_ways")
        if raw.directed and directed and raw.two_way is not None:
            edges = np.vstack([edges, edges[raw.two_way, ::-1]])
            for key in {"edge_weights", "edge_features"} & set(parts):
                parts[key] = np.concatenate([parts[key], parts[key][raw.two_way]])
        return edges

    def edge_features(self, parts: dict[str, Any], unused: list[Any]) -> None:
        wanted, table = self.choices.edge_features, self.raw.edge_columns
        self.made["edge_features"] = []
        if wanted is False or wanted in (NONE, [NONE], []):
            parts.pop("edge_features", None), parts.pop("edge_feature_names", None)
            return
        if wanted is None:
            table = table[
                [t for t in table if t not in unused and not names.is_edge_style(table[t])]
            ]
        else:
            table = table[chosen_columns(list(table), wanted, self.raw.name, "edge feature")]
        unlabelled, notes = np.full(len(table), UNLABELLED), Notes()
        matrix, titles, self.made["edge_features"] = encode_columns(
            table, unlabelled, wanted is not None, self.raw.name, notes
        )
        if matrix is not None:
            check_limit("feature values", len(titles) * len(table), self.raw.name)
            ready = [parts["edge_features"]] if "edge_features" in parts else []
            parts["edge_features"] = np.hstack([*ready, sparse.csr_array(matrix).toarray()])
            parts["edge_feature_names"] = (*parts.get("edge_feature_names", ()), *titles)
        self.notes += [Note("of_edges", note=note) for note in notes]
        self.notes.add("edge_features", parts.get("edge_feature_names", ()))


def _is_blank(parts: dict[str, Any]) -> Array:
    if "values" in parts:
        return np.isnan(parts["values"]).all(axis=1)
    return np.asarray(parts["labels"]) == UNLABELLED


def _title(file: str) -> str:
    stem = PurePath(file.split(", sheet ")[0].removesuffix(".gz")).stem
    return re.sub(r"(?i)[-_ .]*(edges|edgelist|links)$", "", stem) or stem or "graph"

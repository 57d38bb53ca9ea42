"""Give a raw graph's columns their meaning, and say what was decided."""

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
from gatviz.messages import Message, Note
from gatviz.readers import column_names as names
from gatviz.readers.classes import communities, guess_class_column
from gatviz.readers.column_table import RANDOM, SCAFFOLD, ColumnTable
from gatviz.readers.columns import numbers
from gatviz.readers.features import encode_columns, side_by_side, substitute_features
from gatviz.readers.molecules import as_molecules, with_scaffold_split
from gatviz.readers.raw import NONE, Choices, RawGraph
from gatviz.readers.targets import chosen_columns, guess_graph_targets, read_targets
from gatviz.task import TASKS
from gatviz.words import some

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
        self.notes, self.made = list(raw.notes), dict(raw.made)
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
        if self.is_set:
            unnamed = list(raw.ready.get("smiles", ())) or [
                f"graph {at}" for at in range(len(examples.columns))
            ]
            smiles = names.smiles_column(titles)
            examples.drop([smiles] if smiles else [])
            parts["graph_names"] = tuple(
                examples.names(
                    list(examples.columns[smiles]) if smiles else unnamed, names.GRAPH_NAMES
                )
            )
        if wanted is None:
            targets = self.guess_targets()
        node_names = raw.ids if self.is_set else self.nodes.names(raw.ids)
        parts |= self.targets(targets, node_names)
        features, feature_names = self.features(parts["labels"])
        parts.setdefault("feature_names", tuple(feature_names))
        if split is None:
            split = self.made_split(parts)
        edges = self.edges(parts)
        graph = build_graph(
            _title(raw.name), raw.ids, edges, names=node_names, features=features, split=split,
            members=raw.members, notes=self.notes, **parts,
        )  # fmt: skip
        if self.is_set and smiles:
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

    def made_split(self, parts: dict[str, Any]) -> Array:
        self.notes.append(Note("random_split" if self.is_set else "made_split"))
        if self.is_set:
            return random_split(len(parts["labels"]))
        values = parts.get("values")
        return stratified_split(
            parts["labels"] if values is None else -1 * np.isnan(values).all(axis=1)
        )

    def adjacency(self) -> sparse.csr_array:
        senders, receivers = self.raw.edges[self.raw.edges[:, 0] != self.raw.edges[:, 1]].T
        size = len(self.raw.ids)
        one_way = sparse.csr_array(
            (np.ones(len(senders)), (senders, receivers)), shape=(size, size)
        )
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
            self.notes.append(
                Note("communities" if self.choices.label else "no_classes", method=method)
            )
            parts: dict[str, Any] = {
                "task": "classes",
                "labels": labels,
                "class_names": class_names,
            }
        else:
            table = self.examples.columns[columns]
            is_whole = not (np.nan_to_num(numbers(table.iloc[:, 0])[0]) % 1).any()
            if len(columns) == 1 and is_whole and names.key(columns[0]) in names.CLASSES:
                task = task or "classes"
            parts = read_targets(table, task, self.file, self.notes)
            if self.raw.class_names is not None and columns == ["class"]:
                parts["class_names"] = [
                    self.raw.class_names[int(at)] for at in parts["class_names"]
                ]
        self.made["label"] = columns if len(columns) > 1 else next(iter(columns), COMMUNITIES)
        self.made["task"], values = parts["task"], parts.get("values")
        is_blank = (
            np.asarray(parts["labels"]) == UNLABELLED
            if values is None
            else np.isnan(values).all(axis=1)
        )
        if is_blank.any():
            self.notes.append(
                Note("no_target" if self.is_set else "unlabelled", count=int(is_blank.sum()))
            )
        return parts

    def features(self, labels: Array) -> tuple[Features, list[str]]:
        wanted, raw = self.choices.features, self.raw
        wanted = [wanted] if isinstance(wanted, str) else wanted
        substitute = next(
            (
                kind
                for kind in SUBSTITUTES
                if kind in (wanted or ()) and kind not in self.nodes.columns
            ),
            None,
        )
        style = names.drawing_style(self.nodes.table)
        table = self.nodes.table.drop(columns=style)
        labels = np.full(len(table), UNLABELLED) if self.is_set else labels
        if "bonds" in raw.ready and wanted is not None:
            raise refusal("atom_features", raw.name)
        if style and wanted is None:
            self.notes.append(Note("left_style", items=some(style)))
        if wanted is not None:
            chosen = [
                names.named(list(self.nodes.columns), each, "feature", self.file)
                for each in wanted
                if each != substitute
            ]
            table = self.nodes.columns[list(dict.fromkeys(chosen))]
        matrix, feature_names, used = encode_columns(
            table, labels, wanted is not None, self.file, self.notes
        )
        blocks = [] if matrix is None else [(matrix, feature_names)]
        if raw.features is not None and not substitute:
            blocks.insert(0, (self.ready_features(), []))
        if substitute or not blocks:
            matrix, feature_names, substitute = substitute_features(
                substitute, self.adjacency(), self.notes, self.is_set
            )
            blocks.append((matrix, feature_names))
            used.append(substitute)
        self.made["features"] = used
        all_named = all(titles for _, titles in blocks)
        return side_by_side([block for block, _ in blocks]), (
            [t for _, titles in blocks for t in titles] if all_named else []
        )

    def ready_features(self) -> Features:
        features: Any = self.raw.features
        if features.ndim != 2 or features.shape[0] != len(self.raw.ids) or not features.shape[1]:
            raise refusal(
                "feature_shape", self.raw.name, shape=features.shape, count=len(self.raw.ids)
            )
        check_limit("features", features.shape[1], self.raw.name)
        check_limit("feature values", features.size, self.raw.name)
        with np.errstate(over="ignore"):
            features = features.astype(np.float32)
        values = features.data if sparse.issparse(features) else features
        if unusable := int((~np.isfinite(values)).sum()):
            self.notes.append(Note("zeroed", count=unusable))
            values[~np.isfinite(values)] = 0
        return features

    def edges(self, parts: dict[str, Any]) -> Array:
        """The pairs of ends. What goes with them is added to `parts`."""
        raw, wanted = self.raw, self.choices.weight
        edges, column = raw.edges, names.first_of(raw.edge_columns, names.WEIGHTS)
        unused = [column] if wanted == NONE else []
        if wanted is not None:
            column = (
                None
                if wanted == NONE
                else names.named(list(raw.edge_columns), wanted, "weight", raw.name)
            )
        self.made["weight"] = NONE
        if (
            column is not None
            and not np.isnan(values := numbers(raw.edge_columns[column])[0]).all()
        ):
            parts["edge_weights"], self.made["weight"] = values, column
            self.notes.append(Note("weights", column=repr(column)))
        elif column is not None and wanted is not None:
            raise refusal("weight_text", raw.name, column=column)
        self.edge_features(parts, unused)
        directed = bool(raw.directed) if self.choices.directed is None else self.choices.directed
        parts["directed"] = self.made["directed"] = directed
        if raw.directed is None and self.choices.directed is None:
            self.notes.append(Note("both_ways"))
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
            table = table.drop(
                columns=[
                    title for title in table if title in unused or names.is_edge_style(table[title])
                ]
            )
        else:
            table = table[chosen_columns(list(table), wanted, self.raw.name, "edge feature")]
        unlabelled, notes = np.full(len(table), UNLABELLED), list[Note]()
        matrix, titles, self.made["edge_features"] = encode_columns(
            table, unlabelled, wanted is not None, self.raw.name, notes
        )
        if matrix is not None:
            check_limit("feature values", len(titles) * len(table), self.raw.name)
            ready = [parts["edge_features"]] if "edge_features" in parts else []
            parts["edge_features"] = np.hstack([*ready, sparse.csr_array(matrix).toarray()])
            parts["edge_feature_names"] = (*parts.get("edge_feature_names", ()), *titles)
        self.notes += [Note("of_edges", note=note) for note in notes]
        if parts.get("edge_feature_names"):
            self.notes.append(Note("edge_features", items=some(parts["edge_feature_names"], 8)))


def _title(file: str) -> str:
    stem = PurePath(file.split(", sheet ")[0].removesuffix(".gz")).stem
    shorter = (
        stem[: -len(end)].rstrip("-_ .")
        for end in ("edges", "edgelist", "links")
        if stem.casefold().endswith(end)
    )
    return next(shorter, "") or stem or "graph"

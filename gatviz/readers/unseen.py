"""A graph that a model never saw, with the features and classes that the model knows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gatviz.core.arrays import Array, Features
from gatviz.core.errors import GatvizError
from gatviz.core.feature_names import WORD
from gatviz.core.graph import Graph
from gatviz.core.graph_building import build_graph
from gatviz.core.graph_parts import TEST, UNLABELLED, UNUSED
from gatviz.messages.notes import Notes
from gatviz.messages.quoting import LONGEST_ITEM, quoted, shorten, some
from gatviz.readers.columns import names
from gatviz.readers.columns.assays import with_qualifiers
from gatviz.readers.columns.features import adjacency_of, structural_measures
from gatviz.readers.columns.recoding import Coding, positions_among
from gatviz.readers.columns.table import ColumnTable
from gatviz.readers.columns.targets import Targets, read_targets
from gatviz.readers.interpreting import title_of
from gatviz.readers.molecules.encoding import as_molecules, molecules_like, read_smiles
from gatviz.readers.networks.sentences import word_column
from gatviz.readers.raw import Choices, RawGraph

MOST_COLUMNS_NAMED = 12
CLASS = "class"  # the title of classes that came from no column


def encoded_like(source: RawGraph | Graph, like: Graph) -> Graph:
    """Its examples that have one of the model's targets are all test examples."""
    raw = _as_raw(source) if isinstance(source, Graph) else source
    if like.atom_encoding:
        raw = _with_atoms_like(raw, like)
    if raw.directed and raw.two_way is not None:
        raw = _with_reverses(raw, raw.two_way)
    notes = Notes(raw.notes)
    size = len(raw.ids)
    if not size:
        raise GatvizError("{file} has no nodes.", file=raw.name)
    members = raw.members
    if members is None and like.predicts_graphs:
        members = np.zeros(size, np.int64)
    nodes = _table(raw.nodes, size, raw)
    graphs = _table(raw.graph_table, 1 if members is None else members[-1] + 1, raw)
    targets = _targets(graphs.columns if like.predicts_graphs else nodes.columns, raw, like, notes)
    parts = dict(raw.ready) | _edge_features(raw, like, notes)
    parts |= {"feature_names": like.feature_names, "feature_scaling": like.feature_scaling}
    parts.setdefault("positions", nodes.take_positions())
    parts.setdefault("names", raw.ids if members is not None else nodes.take_names(raw.ids))
    if members is not None:
        numbered = [f"graph {at}" for at in range(members[-1] + 1)]
        fallback = list(parts.get("graph_names") or parts.get("smiles") or numbered)
        parts["graph_names"] = tuple(graphs.take_names(fallback, names.GRAPH_NAMES))
    graph = build_graph(
        title_of(raw.name),
        raw.ids,
        raw.edges,
        directed=like.directed if raw.directed is None else raw.directed,
        features=_node_features(raw, like, notes),
        task=like.task,
        labels=targets.labels,
        class_names=like.class_names,
        values=targets.values,
        target_names=like.target_names,
        split=np.where(targets.strata == UNLABELLED, UNUSED, TEST),
        members=members,
        predicts_graphs=like.predicts_graphs,
        notes=notes,
        **parts,
    )
    smiles = names.smiles_column(list(graphs.columns))
    if smiles and graph.bonds is None:
        return as_molecules(graph, list(graphs.columns[smiles]))
    return graph


def _table(columns: pd.DataFrame, rows: int, raw: RawGraph) -> ColumnTable:
    whole = columns.reindex(range(rows), fill_value="")
    return ColumnTable(whole, raw.name, Choices(), {}, Notes())


def _of_nodes(graph: Graph) -> Coding:
    return Coding(graph.features, graph.feature_names, graph.feature_scaling)


def _of_edges(graph: Graph) -> Coding:
    return Coding(np.asarray(graph.edge_features), graph.edge_feature_names, graph.edge_scaling)


def _with_reverses(raw: RawGraph, two_way: Array) -> RawGraph:
    """In a mixed graph, an undirected edge becomes one in each direction."""
    columns = raw.edge_columns.reindex(range(len(raw.edges)))
    return replace(
        raw,
        edges=np.vstack([raw.edges, raw.edges[two_way, ::-1]]),
        edge_columns=pd.concat([columns, columns.iloc[two_way]], ignore_index=True),
    )


def _with_atoms_like(raw: RawGraph, like: Graph) -> RawGraph:
    column = names.smiles_column(list(raw.graph_table))
    smiles = raw.ready.get("smiles") or (column and list(raw.graph_table[column]))
    if not smiles:
        raise GatvizError("This model needs molecules, and {file} has no SMILES.", file=raw.name)
    molecules = molecules_like(raw.name, smiles, like)
    if "graph_names" in raw.ready:
        molecules.ready["graph_names"] = raw.ready["graph_names"]
    return replace(molecules, graph_table=raw.graph_table, notes=raw.notes)


def _node_features(raw: RawGraph, like: Graph, notes: Notes) -> Features:
    if not like.feature_names:
        return _unnamed_features(raw, like)
    table = raw.nodes.reindex(range(len(raw.ids)), fill_value="")
    if raw.features is not None and raw.ready.get("feature_names"):
        table = table.join(Coding(raw.features, raw.ready["feature_names"], None).decoded())
    if any(note.id == "structural" for note in like.notes):
        table = table.assign(**_structural_features(raw, like))
        notes.add("structural")
    if raw.ready.get("is_text"):
        common = {name.partition(" = ")[2] for name in like.feature_names}
        words = word_column(raw.ready["names"])
        table[WORD] = words.where(words.isin(common), "")  # any other is no news
    return _encoded(_of_nodes(like), table, raw.name, notes)


def _unnamed_features(raw: RawGraph, like: Graph) -> Features:
    if like.has_identity_features:
        raise GatvizError(
            "This model learned the very nodes of {graph}, which have no features. For other"
            " graphs, train it with structural features.",
            graph=like.name,
        )
    width = 0 if raw.features is None else raw.features.shape[1]
    if raw.features is None or width != like.num_features or like.feature_scaling is not None:
        raise GatvizError(
            "This model needs a matrix of {wanted:feature|features} for each node, and {file} has"
            " one of {count:,}.",
            wanted=like.num_features,
            file=raw.name,
            count=width,
        )
    return raw.features


def _structural_features(raw: RawGraph, like: Graph) -> dict[str, Array]:
    """On the training graph's scale, which is the line from its measures to its features."""
    its_edges = np.column_stack([like.senders, like.receivers])
    theirs = structural_measures(adjacency_of(its_edges, like.num_nodes))
    columns = {}
    for name, ours in structural_measures(adjacency_of(raw.edges, len(raw.ids))).items():
        measure = np.log1p(theirs[name])
        feature = _of_nodes(like).column(like.feature_names.index(name))
        slope = feature.std() / measure.std() if feature.std() else 1
        columns[name] = feature.mean() + slope * (np.log1p(ours) - measure.mean())
    return columns


def _edge_features(raw: RawGraph, like: Graph, notes: Notes) -> dict[str, Any]:
    features = None
    if like.num_edge_features:
        table = raw.edge_columns.reset_index(drop=True).reindex(range(len(raw.edges)))
        if "edge_features" in raw.ready:
            ready = Coding(raw.ready["edge_features"], raw.ready["edge_feature_names"], None)
            table = table.assign(**ready.decoded())
        features = _encoded(_of_edges(like), table, raw.name, notes).toarray()
    return {
        "edge_features": features,
        "edge_feature_names": like.edge_feature_names,
        "edge_scaling": like.edge_scaling,
    }


def _encoded(coding: Coding, table: pd.DataFrame, file: str, notes: Notes) -> Any:
    if missing := coding.missing_from(table):
        raise GatvizError(
            "{file} lacks {count:column|columns} that the model was trained on: {items}.",
            file=file,
            count=len(missing),
            items=some(missing, MOST_COLUMNS_NAMED),
        )
    return coding.encode(table, file, notes)


def _targets(table: pd.DataFrame, raw: RawGraph, like: Graph, notes: Notes) -> Targets:
    """Only from the columns that the model learned to predict."""
    if like.task != "classes":
        values = np.full((len(table), len(like.target_names)), np.nan)
        for at, name in enumerate(like.target_names):
            if title := names.find(table.columns, name):
                own = read_targets(table[[title]], like.task, False, raw.name, notes)
                values[:, at] = np.asarray(with_qualifiers(table, own, notes).values)[:, 0]
        return Targets.of_values(like.task, values, like.target_names)
    title = _class_column(like, list(table))
    if title is None:
        return Targets("classes", np.full(len(table), UNLABELLED), like.class_names)
    labels, unseen = positions_among(table[title], like.class_names)
    notes.add("unseen_classes", unseen)
    notes.add("class_column", column=quoted(title))
    return Targets("classes", labels, like.class_names)


def _class_column(like: Graph, titles: list[str]) -> str | None:
    """The one that is called what the training graph's was."""
    wanted = names.key(_class_title(like))
    return next(
        (title for title in titles if names.key(shorten(title, LONGEST_ITEM)) == wanted), None
    )


def _class_title(graph: Graph) -> str:
    """A note has it in quotation marks, and shortened."""
    said = [note.arguments["column"] for note in graph.notes if note.id == "class_column"]
    return said[0].strip("'\"") if said else CLASS


def _as_raw(graph: Graph) -> RawGraph:
    """A loaded graph as the columns that it was made from."""
    raw = RawGraph(
        graph.name,
        list(graph.bare_ids),
        np.column_stack([graph.senders, graph.receivers]),
        directed=graph.directed,
        nodes=_of_nodes(graph).decoded(),
        features=None if graph.feature_names else graph.features,
        members=graph.members if graph.is_set else None,
    )
    shown = ("names", "graph_names", "positions", "kinds", "kind_names", "smiles", "is_text")
    raw.ready = {field: getattr(graph, field) for field in shown}
    source = graph.source_columns
    if source is not None:
        raw.nodes = raw.nodes.assign(**source.of_nodes)
    if graph.num_edge_features:
        raw.edge_columns = _of_edges(graph).decoded()
    if source is not None and len(source.edges):  # the file's own rows, before any were merged
        senders, receivers = source.edges.T
        merged = graph.edge_values(np.arange(len(graph.senders)), senders, receivers, missing=-1)
        decoded = raw.edge_columns.reindex(merged).reset_index(drop=True)
        raw.edge_columns = decoded.assign(**source.of_edges.reset_index(drop=True))
        raw.edges = source.edges
    else:
        raw.ready |= {part: getattr(graph, part) for part in ("bonds", "bond_marks", "atom_marks")}
    if graph.predicts_graphs:
        raw.graph_table = _target_table(graph)
    elif source is None:
        raw.nodes = raw.nodes.assign(**_target_table(graph))
    return raw


def _target_table(graph: Graph) -> pd.DataFrame:
    if graph.values is not None:
        return pd.DataFrame(graph.values, columns=list(graph.target_names))
    if any(note.id in ("communities", "no_classes") for note in graph.notes):
        return pd.DataFrame()
    classes = np.array([*graph.class_names, ""], object)[graph.labels]
    return pd.DataFrame({_class_title(graph): classes}, dtype="str")


def one_molecule(smiles: str, like: Graph) -> Graph:
    molecule = encoded_like(read_smiles(smiles, like), like)
    return replace(molecule, name=like.name, catalogue_name=like.catalogue_name, notes=())

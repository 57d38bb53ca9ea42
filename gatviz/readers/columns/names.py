"""What people call their columns."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

import pandas as pd

from gatviz.core.errors import GatvizError
from gatviz.messages import Message
from gatviz.messages.quoting import some

# fmt: off
PLAINEST_ENDS = (("source", "target"), ("from", "to"), ("sender", "receiver"))
ENDS = (
    *PLAINEST_ENDS, ("src", "dst"), ("src", "dest"),
    ("src", "tgt"), ("src", "trg"), ("source", "destination"), ("origin", "destination"),
    ("sender", "recipient"), ("citing", "cited"), ("start", "end"), ("parent", "child"),
    ("officialsymbolinteractora", "officialsymbolinteractorb"),
    ("idinteractora", "idinteractorb"), ("idsinteractora", "idsinteractorb"),
    ("ego", "alter"), ("head", "tail"), ("始点", "終点"),
    ("送信元", "送信先"), ("ソース", "ターゲット"), ("送り手", "受け手"),
)
IDS = (
    "id", "nodeid", "node", "key", "vertex", "name", "nodename", "label", "ノード", "節点", "番号",
    "名前",
)
DISPLAY_NAMES = (
    "label", "name", "displayname", "fullname", "title", "名前", "氏名", "名称", "ラベル",
)
CLASSES = ("class", "classlabel", "classname", "classes", "groundtruth", "gt", "クラス", "分類")
GROUPS = (
    "category", "community", "modularityclass", "club", "faction", "group", "cluster", "カテゴリ",
    "グループ",
)
# In a longer header, these suggest a class.
CLASS_WORDS = {
    *CLASSES, *GROUPS, "label", "labels", "y", "target", "type", "value", "party", "gender", "sex",
    "ラベル",
}
_STYLE_WORDS = {"color", "colour", "fill", "shape", "hidden", "fixed"}
_NETWORK_MEASURES = (
    "degree", "indegree", "outdegree", "size", "eccentricity", "triangles", "issinglenode",
    "selfloops", "partnerofmultiedgednodepairs", "numberofdirectededges", "numberofundirectededges",
)
# In a table of molecules or other graphs.
ANSWERS = (*CLASSES, "label", "labels", "y", "activity", "ラベル")
MEASURED = {"measured", "exp", "expt", "experimental"}
ASSAY_RESULTS = ("pchemblvalue", "standardvalue")
DESCRIPTORS = ("mw", "molwt", "molweight", "molecularweight", "mass", "tpsa", "psa")
UNITS = {"unit", "units", "uom"}
RELATIONS = {"relation", "qualifier", "operator", "modifier"}
ABOUT_A_MEASUREMENT = {
    *UNITS, *RELATIONS, "source", "year", "confidence", "comment", "uncertainty", "error", "sd",
    "std", "sem", "temperature", "temp", "replicate", "batch",
}
OUTCOMES = {"result", "outcome", "class", "toxicity"}
POTENCIES = {"ic50", "ec50", "ki", "kd", "nm", "um"}
COUNTERS = ("num", "no", "number")
GRAPH_NAMES = (
    "compoundname", "moleculename", "iupac", "compound", "molecule", "drug", "compoundid", "molid",
    "id",
)
SPLITS = ("split", "set", "subset", "partition", "fold", "mask", "分割")
FOLDS = ("fold", "kfold", "cvfold", "foldid", "split")
SPLIT_HINTS = {*SPLITS, "use", "usage", "role", "phase", "stage", "dataset"}
WEIGHTS = ("weight", "weights", "value", "count", "strength", "重み")
DIRECTIONS = ("type", "direction", "edgetype")
DIRECTION_WORDS = ("directed", "undirected", "mutual", "")
POSITIONS = (
    ("x", "y"), ("posx", "posy"), ("longitude", "latitude"), ("lon", "lat"), ("lng", "lat"),
)
TOTALS = ("total", "totals", "grandtotal", "sum", "合計", "総計", "計")
_ID_WORDS = {
    "id", "ids", "suid", "uuid", "guid", "idx", "cid", "sid", "pmid", "molregno", "regno",
    "unnamed",
}
# fmt: on
MAX_COLUMNS_LISTED = 12  # in a message


@lru_cache(200_000)  # a wide table's names are looked through for each role
def key(column: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", column).casefold())


def words(column: str) -> set[str]:
    """Of "nodeId", "node_id" and "Node ID" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)
    return set(re.split(r"[\W_]+", spaced.casefold()))


def is_id(column: str) -> bool:
    return bool(words(column) & _ID_WORDS) or key(column) in ("index", "nodeindex", "rowindex")


def is_left_by_a_program(column: str) -> bool:
    """How Gephi or Cytoscape drew a node, or what they measured of it. It is never the class."""
    return bool(words(column) & _STYLE_WORDS) or key(column) in _NETWORK_MEASURES


def smiles_column(columns: Collection[str]) -> str | None:
    named = (column for column in columns if words(column) & {"smiles", "smile", "smi"})
    return first_of(columns, ["smiles"]) or next(named, None)


def drawing_style(columns: Collection[str]) -> list[str]:
    """What Cytoscape, d3, Gephi and gatviz leave behind. Colours and predictions leak the class."""
    style = all_of(columns, ("selected", "vx", "vy", "fx", "fy"))
    colours = all_of(columns, ("r", "g", "b"))
    if len(colours) == 3:
        style += colours
    results = [each for each in columns if re.fullmatch(r"predicted|readouth\d+", key(each))]
    return style + results


def is_edge_style(column: pd.Series) -> bool:
    """How an edge is drawn, which way it runs, other ids of its ends, or an earlier export's α."""
    title = key(column.name)
    if title in DIRECTIONS and column.astype("str").str.casefold().isin(DIRECTION_WORDS).all():
        return True
    return bool(
        re.fullmatch(r"colou?r|viz|graphics|selected|key|.*interactor[ab]|alphal\d+h\d+", title)
    )


def all_of(columns: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The columns that have one of the wanted names, in the order of those names."""
    by_key = {key(column): column for column in reversed(list(columns))}
    return [by_key[name] for name in wanted if name in by_key]


def first_of(columns: Iterable[str], wanted: Iterable[str]) -> str | None:
    return next(iter(all_of(columns, wanted)), None)


def edge_ends(columns: Collection[str]) -> tuple[str, str] | None:
    """The sender and receiver columns, also under names such as FromNodeId and source_id."""
    last_to_first = list(columns)[::-1]  # so that the first of two like columns wins
    by_stem = {re.sub(r"(node)?(id|name)?$", "", key(each)): each for each in last_to_first}
    by_key = by_stem | {key(each): each for each in last_to_first}
    for sender, receiver in ENDS:
        if sender in by_key and receiver in by_key:
            return by_key[sender], by_key[receiver]
    return None


def find(columns: Collection[str], wanted: str | None) -> str | None:
    """The column that the user means, however it was typed."""
    if not wanted:
        return None
    if wanted in list(columns):
        return wanted
    return first_of(columns, [key(str(wanted))])


def named(columns: Collection[str], wanted: str, role: str, file: str) -> str:
    """As `find`, but it must be there."""
    found = find(columns, wanted)
    if not found:
        raise GatvizError(
            "{file} has no column {column!r} to use as the {role}. Its columns are {items}.",
            file=file,
            column=wanted,
            role=Message(role),
            items=listed(columns),
        )
    return found


def listed(columns: Iterable[str]) -> str:
    return some(columns, MAX_COLUMNS_LISTED) or Message("none")

"""What people call their columns."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from gatviz.errors import refusal
from gatviz.messages import Message
from gatviz.words import some

ENDS = (
    ("source", "target"), ("from", "to"), ("sender", "receiver"), ("src", "dst"), ("src", "dest"),
    ("src", "tgt"), ("src", "trg"), ("source", "destination"), ("origin", "destination"),
    ("sender", "recipient"), ("citing", "cited"), ("start", "end"), ("parent", "child"),
    ("officialsymbolinteractora", "officialsymbolinteractorb"),
    ("ego", "alter"), ("head", "tail"), ("始点", "終点"),
    ("送信元", "送信先"), ("ソース", "ターゲット"),
)  # fmt: skip
IDS = (
    "id", "nodeid", "node", "key", "vertex", "name", "nodename", "label", "ノード",
    "番号", "名前",
)  # fmt: skip
DISPLAY_NAMES = (
    "label", "name", "displayname", "fullname", "title", "名前", "氏名", "名称",
    "ラベル",
)  # fmt: skip
CLASSES = (
    "class", "classlabel", "classname", "classes", "category", "groundtruth", "gt", "community",
    "modularityclass", "club", "faction", "group", "cluster",
    "クラス", "カテゴリ", "分類", "グループ",
)  # fmt: skip
# These name the class only when they hold few distinct values.
LIKELY_CLASSES = (
    "label", "labels", "y", "target", "type", "value", "party", "gender", "sex",
    "ラベル",
)  # fmt: skip
TARGET_WORDS = (
    "class", "label", "labels", "target", "y", "measured", "exp", "expt", "experimental",
    "activity",
)  # fmt: skip
GRAPH_NAMES = (
    "compoundname",
    "moleculename",
    "iupac",
    "compound",
    "molecule",
    "drug",
    "compoundid",
    "molid",
    "id",
)
SPLITS = ("split", "set", "subset", "partition", "fold", "mask", "分割")
WEIGHTS = ("weight", "weights", "value", "count", "strength", "重み")
DIRECTIONS = ("type", "direction", "edgetype")
DIRECTION_WORDS = ("directed", "undirected", "mutual", "")
POSITIONS = (
    ("x", "y"),
    ("posx", "posy"),
    ("longitude", "latitude"),
    ("lon", "lat"),
    ("lng", "lat"),
)
TOTALS = ("total", "totals", "grandtotal", "sum", "合計", "総計", "計")
_ID_WORDS = {"id", "ids", "suid", "uuid", "guid", "idx"}


def key(column: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", column).casefold())


def words(column: str) -> set[str]:
    return set(re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).casefold()))


def is_id(column: str) -> bool:
    return bool(words(column) & _ID_WORDS) or key(column) in ("index", "nodeindex", "rowindex")


def smiles_column(columns: Collection[str]) -> str | None:
    named = (column for column in columns if words(column) & {"smiles", "smile", "smi"})
    return first_of(columns, ["smiles"]) or next(named, None)


def drawing_style(columns: Collection[str]) -> list[str]:
    """What Cytoscape, d3, Gephi and gatviz leave behind. Colours and predictions leak the class."""
    colours = all_of(columns, "rgb")
    results = [each for each in columns if re.fullmatch(r"predicted|readouth\d+", key(each))]
    return (
        all_of(columns, ("selected", "vx", "vy", "fx", "fy"))
        + colours * (len(colours) == 3)
        + results
    )


def is_edge_style(column: Any) -> bool:
    """How an edge is drawn or which way it runs, or the α of an earlier export."""
    title = key(column.name)
    if title in DIRECTIONS and column.astype("str").str.casefold().isin(DIRECTION_WORDS).all():
        return True
    return title in ("color", "colour", "viz", "graphics", "selected", "key") or bool(
        re.fullmatch(r"alphal\d+h\d+", title)
    )


def all_of(columns: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The columns that have one of the wanted names, in the order of those names."""
    by_key = {key(column): column for column in reversed(list(columns))}
    return [by_key[name] for name in wanted if name in by_key]


def first_of(columns: Iterable[str], wanted: Iterable[str]) -> str | None:
    return next(iter(all_of(columns, wanted)), None)


def edge_ends(columns: Collection[str]) -> tuple[str, str] | None:
    """The sender and receiver columns, also under names such as FromNodeId and source_id."""
    stems = {
        re.sub(r"(node)?(id|name)?$", "", key(column)): column for column in reversed(list(columns))
    }
    stems |= {key(column): column for column in columns}
    return next(((stems[a], stems[b]) for a, b in ENDS if a in stems and b in stems), None)


def named(columns: Collection[str], wanted: str, role: str, file: str) -> str:
    """The column that the user asked for."""
    found = wanted if wanted in columns else first_of(columns, [key(str(wanted))])
    if found is None:
        raise refusal(
            "no_column",
            file,
            column=wanted,
            role=Message(role),
            items=some(columns, 12) or Message("none"),
        )
    return found

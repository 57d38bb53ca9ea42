"""CoNLL-U treebanks. Words are nodes, the parse links them, and a word's role is its target."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import conllu
import numpy as np
import pandas as pd
from conllu.exceptions import ParseException
from scipy import sparse

from gatviz.core.arrays import compact
from gatviz.core.errors import GatvizError
from gatviz.core.feature_names import PART_OF_SPEECH, WORD
from gatviz.core.graph import Graph
from gatviz.core.graph_parts import TRAIN
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Note
from gatviz.readers.raw import RawGraph

ROLE = "role"
COMMON_WORDS = 50
NO_VALUE = "_"
NO_BREAK_SPACE = "\xa0"
FIELDS = 10
_PART_IN_A_NAME = re.compile(r"(?<![a-z])(train|dev|test)\.conllu$", re.IGNORECASE)
_BLANK_LINES = re.compile(r"^[ \t]+$", re.MULTILINE)


def read_sentences(texts: Sequence[tuple[str, str]]) -> RawGraph:
    """Each file's name and text. Files that end in train, dev and test give the split."""
    name = _PART_IN_A_NAME.sub("", texts[0][0]).rstrip("-_. ") or texts[0][0]
    check_limit("nodes", sum(text.count("\t") for _, text in texts) // FIELDS, name)
    by_file = [list(_sentences_in(text, file)) for file, text in texts]
    sentences = [sentence for own in by_file for sentence in own]
    if not sentences:
        raise GatvizError("{file} has no sentences.", file=name)
    words = [word for sentence in sentences for word in sentence]
    sizes = [len(sentence) for sentence in sentences]
    members = np.repeat(np.arange(len(sentences)), sizes)
    parents = np.array([word["head"] for word in words])  # from 1, or 0 for the root
    children = np.flatnonzero(parents)
    before_first = np.searchsorted(members, members[children]) - 1
    columns = {
        ROLE: [word["deprel"].partition(":")[0].lower() for word in words],
        PART_OF_SPEECH: [word["upos"].upper() for word in words],
    }
    table = pd.DataFrame(columns, dtype="str")
    kinds, kind_names = pd.factorize(table[PART_OF_SPEECH], sort=True)
    return RawGraph(
        name,
        ids=[str(word["id"]) for word in words],
        edges=np.column_stack([children, before_first + parents[children]]),
        directed=False,
        nodes=table.replace(NO_VALUE, ""),
        target_columns=[ROLE],
        type_columns=[PART_OF_SPEECH],
        members=members,
        graph_table=_parts_by_name([file for file, _ in texts], list(map(len, by_file))),
        ready={
            "names": [word["form"] for word in words],
            "graph_names": tuple(map(_text_of, sentences)),
            "kinds": kinds,
            "kind_names": tuple(kind_names),
            "is_text": True,
        },
    )


def _sentences_in(text: str, file: str) -> Iterator[conllu.TokenList]:
    """Without the lines that are not words: ranges such as 3-4, and empty nodes such as 8.1."""
    for number, sentence in enumerate(_parsed(text, file), 1):
        words = sentence.filter(id=lambda id: isinstance(id, int))
        words.metadata = sentence.metadata
        _check_parse(words, number, file)
        if words:
            yield words


def _parsed(text: str, file: str) -> list[conllu.TokenList]:
    sentences: list[conllu.TokenList] = []
    try:
        for sentence in conllu.parse_incr(io.StringIO(_BLANK_LINES.sub("", text))):
            sentences.append(sentence)
    except ParseException as error:
        raise GatvizError(
            "{file} is not CoNLL-U in sentence {number:,}: {cause}",
            file=file,
            number=len(sentences) + 1,
            cause=str(error),
        ) from None
    return sentences


def _check_parse(words: conllu.TokenList, number: int, file: str) -> None:
    for place, word in enumerate(words, 1):
        if word["id"] != place:
            raise GatvizError(
                "{file}, sentence {number:,}: number its words from 1, and leave an empty line"
                " before the next sentence.",
                file=file,
                number=number,
            )
        if not word.get("deprel") or word["head"] not in range(len(words) + 1):
            raise GatvizError(
                "{file}, sentence {number:,}: word {place} needs a parse. Its seventh field is"
                " the number of its head, and its eighth is its role.",
                file=file,
                number=number,
                place=place,
            )


def _text_of(sentence: conllu.TokenList) -> str:
    """With ordinary spaces, so that what is typed into a search finds it."""
    text = sentence.metadata.get("text") or " ".join(word["form"] for word in sentence)
    return text.replace(NO_BREAK_SPACE, " ")


def _parts_by_name(files: list[str], counts: list[int]) -> pd.DataFrame:
    found = [_PART_IN_A_NAME.search(file) for file in files]
    parts = [each[1].lower() for each in found if each]
    if len(parts) < len(files) or not {"train", "test"} <= set(parts):
        return pd.DataFrame()
    return pd.DataFrame({"split": np.repeat(parts, counts)}, dtype="str")


def word_column(words: Sequence[str]) -> pd.Series:
    return pd.Series(words, dtype="str").str.casefold()


def with_common_words(graph: Graph) -> Graph:
    """One more feature for each of the commonest words. Only training sentences choose them."""
    words = word_column(graph.names)
    counts = Counter(words[graph.split == TRAIN])
    common = pd.Index([word for word, _ in counts.most_common(COMMON_WORDS)], dtype="str")
    columns = common.get_indexer(words)
    rows = np.flatnonzero(columns >= 0)
    marks = sparse.csr_array((np.ones(len(rows)), (rows, columns[rows])), (len(words), len(common)))
    # The note speaks of parts of speech, which are no feature if they are the target.
    has_parts_of_speech = any(name.startswith(PART_OF_SPEECH) for name in graph.feature_names)
    notes = [Note("common_words", count=len(common))] if has_parts_of_speech else []
    return replace(
        graph,
        features=compact(sparse.hstack([sparse.csr_array(graph.features), marks], format="csr")),
        feature_names=(*graph.feature_names, *(f"{WORD} = {word}" for word in common)),
        notes=(*graph.notes, *notes),
    )

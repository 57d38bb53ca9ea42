"""What the columns of the edges mean: weights to show, and features for the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import UNLABELLED
from gatviz.core.limits import check_limit
from gatviz.messages.notes import Note, Notes
from gatviz.messages.quoting import quoted
from gatviz.readers.columns import names
from gatviz.readers.columns.features import MAX_EDGE_CATEGORIES, Encoded, encode_columns
from gatviz.readers.columns.targets import chosen_columns
from gatviz.readers.columns.values import numbers
from gatviz.readers.raw import NONE, Choices, RawGraph


@dataclass
class EdgeReader:
    """It adds the Graph's fields to `parts`, and records its decisions in `made` and `notes`."""

    raw: RawGraph
    choices: Choices
    parts: dict[str, Any]
    made: dict[str, Any]
    notes: Notes

    def read(self) -> tuple[Array, Array | slice]:
        """Returns the pairs of ends, and each one's row of the file."""
        self._read_features()
        self._read_weights()
        directed = self._is_directed()
        self.parts["directed"] = directed
        self.made["directed"] = directed
        if directed and self.raw.directed and self.raw.two_way is not None:
            rows = np.arange(len(self.raw.edges))
            return self._with_reverses(self.raw.two_way), np.append(rows, rows[self.raw.two_way])
        return self.raw.edges, slice(None)

    def _is_directed(self) -> bool:
        if self.choices.directed is not None:
            return self.choices.directed
        if self.raw.directed is None:
            self.notes.add("both_ways")
        return bool(self.raw.directed)

    def _with_reverses(self, two_way: Array) -> Array:
        """In a mixed graph, an undirected edge becomes one in each direction."""
        for part in ("edge_weights", "edge_features"):
            if part in self.parts:
                values = self.parts[part]
                self.parts[part] = np.concatenate([values, values[two_way]])
        return np.vstack([self.raw.edges, self.raw.edges[two_way, ::-1]])

    def _read_weights(self) -> None:
        table = self.raw.edge_columns
        wanted = self.choices.weight
        self.made["weight"] = NONE
        if wanted == NONE:
            return
        if wanted is None:
            column = names.first_of(table, names.WEIGHTS)
        else:
            column = names.named(table, wanted, "weight", self.raw.name)
        if column is None:
            return
        values = numbers(table[column]).values
        if not np.isnan(values).all():
            self.parts["edge_weights"] = values
            self.made["weight"] = column
            self.notes.add("weights", column=quoted(column))
        elif wanted:
            raise GatvizError(
                "Choose another Edge weight (`weight`): in {file}, the weight column {column!r}"
                " holds no numbers.",
                file=self.raw.name,
                column=column,
            )

    def _read_features(self) -> None:
        ready = self.parts.pop("edge_features", None)
        ready_names = self.parts.pop("edge_feature_names", ())
        self.made["edge_features"] = []
        if self.choices.edge_features in (False, NONE, [NONE], []):
            return
        encoded = Encoded()
        if ready is not None:
            encoded.add(ready, ready_names)
        self._encode_columns(encoded)
        self.made["edge_features"] = encoded.columns
        self.notes.add("edge_features", encoded.names)
        if not encoded.blocks:
            return
        rows = len(self.raw.edge_columns)
        check_limit("feature values", len(encoded.names) * rows, self.raw.name)
        matrix = encoded.matrix()
        self.parts["edge_features"] = matrix.toarray() if sparse.issparse(matrix) else matrix
        self.parts["edge_feature_names"] = tuple(encoded.names)
        self.parts["edge_scaling"] = encoded.scaling_array()

    def _encode_columns(self, encoded: Encoded) -> None:
        table = self.raw.edge_columns
        file = self.raw.name
        if self.choices.edge_features is None:
            titles = [title for title in table if not names.is_edge_style(table[title])]
            if self.choices.weight == NONE:
                refused = names.first_of(table, names.WEIGHTS)
                titles = [title for title in titles if title != refused]
            forced = self.raw.type_columns
        else:
            titles = chosen_columns(list(table), self.choices.edge_features, file, "edge feature")
            forced = titles
        notes = Notes()
        no_labels = np.full(len(table), UNLABELLED)
        encode_columns(encoded, table[titles], no_labels, forced, MAX_EDGE_CATEGORIES, file, notes)
        for note in notes:
            self.notes.append(note if note.is_doubt else Note("of_edges", note=note))

"""Features' names as they are shown."""

from gatviz.core.graph import Graph
from gatviz.core.names import built_in_name
from gatviz.messages import tr

# The columns of a sentence's words.
WORD = "word"
PART_OF_SPEECH = "part of speech"


def feature_name(graph: Graph, feature: str) -> str:
    """A name that gatviz gave is in the reader's language. A user's own stays as it is."""
    if graph.is_text:
        column, _, value = feature.partition(" = ")
        if column == WORD:
            return f"{tr('word')} = {value}"
        if column == PART_OF_SPEECH and value in graph.kind_names:
            kind = graph.shown.kinds[graph.kind_names.index(value)]
            return f"{tr('part of speech')} = {kind}"
    is_ours = graph.catalogue_name or (graph.atom_encoding and feature not in graph.kind_names)
    return built_in_name(feature) if is_ours else feature

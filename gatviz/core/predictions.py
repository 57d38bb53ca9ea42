"""Every example's prediction beside its target, so that a split or a score can be audited."""

from typing import TYPE_CHECKING

import numpy as np

from gatviz.core.arrays import Array
from gatviz.core.errors import GatvizError
from gatviz.core.graph_parts import SPLITS

if TYPE_CHECKING:
    import pandas as pd

    from gatviz.core.attention import Attention


def prediction_frame(attention: "Attention") -> "pd.DataFrame":
    """docs/api.md lists the columns."""
    import pandas as pd

    graph = attention.graph
    if attention.predictions is None:
        raise GatvizError("This attention came with no predictions.")
    columns: dict[str, object]
    if graph.predicts_graphs:
        columns = {"graph": np.arange(graph.num_graphs), "name": graph.graph_names}
        if graph.smiles:
            columns["smiles"] = graph.smiles
    elif graph.is_set:
        columns = {"graph": graph.members, "id": graph.bare_ids, "name": graph.names}
    else:
        columns = {"id": graph.ids, "name": graph.names}
    columns["split"] = np.array(SPLITS)[graph.split]
    return pd.DataFrame(columns | _targets(attention, attention.predictions))


def _targets(attention: "Attention", predictions: Array) -> dict[str, Array]:
    graph = attention.graph
    outputs = attention.outputs
    if graph.values is None:
        class_names = np.array([*graph.class_names, None])  # the last is for no class
        columns = {"measured": class_names[graph.labels], "predicted": class_names[predictions]}
        if outputs is not None:
            for name, probabilities in zip(graph.class_names, outputs.T, strict=True):
                columns[f"probability_{name}"] = probabilities
        return columns
    if graph.task == "number":
        return {"measured": graph.values[:, 0], "predicted": predictions}
    columns = {}
    for label, name in enumerate(graph.target_names):
        columns[f"measured_{name}"] = graph.values[:, label]
        columns[f"predicted_{name}"] = np.asarray(outputs)[:, label]
    return columns

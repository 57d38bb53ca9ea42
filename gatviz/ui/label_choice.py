"""Of a model with several yes/no labels: each label's score, and a view of one alone."""

import numpy as np

from gatviz.core.task import Labels
from gatviz.messages import tr
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets

ALL = -1


def _has_labels(model: Model) -> bool:
    graph = model.saved.graph
    has_several = graph.task == "labels" and len(graph.target_names) > 1
    return has_several and model.attention.outputs is not None


def chosen(model: Model) -> int | None:
    """The label that the view names."""
    view = state.view()
    names = model.saved.graph.target_names if _has_labels(model) else ()
    if view["label"] is not None and view["label"] not in names:
        state.notice(
            tr("This model does not have the link's label, so this shows all it predicts.")
        )
        view["label"] = None
    return None if view["label"] is None else names.index(view["label"])


def scores(model: Model) -> dict[str, str]:
    """Each label's test ROC AUC, in words; none for a model without labels."""
    if not _has_labels(model):
        return {}
    graph = model.saved.graph
    task = Labels(graph)
    areas = task.label_scores(np.asarray(model.attention.outputs))
    said = [tr("no score") if np.isnan(area) else task.say_score(area) for area in areas]
    return dict(zip(graph.target_names, said, strict=True))


def picker(model: Model, label: int | None) -> None:
    said = scores(model)
    if not said:
        return
    names = list(said)
    titles = {ALL: tr("All labels")}
    for at, name in enumerate(names):
        titles[at] = f"{name}: {said[name]}"
    widgets.picker(
        tr("Label"),
        titles,
        ALL if label is None else label,
        lambda at: state.change_view({"label": None if at == ALL else names[at]}),
        "label",
        label_visibility="collapsed",
        width=170,
    )

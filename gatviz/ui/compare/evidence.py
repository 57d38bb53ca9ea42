"""What a tab's scores were measured on, or why there are none."""

import numpy as np

from gatviz.core.graph_parts import TEST
from gatviz.core.task import SPLIT_NAMES
from gatviz.messages import tr
from gatviz.model.shipped import SHIPPED
from gatviz.server.viewed_model import Model
from gatviz.ui import state, widgets


def has_score(model: Model) -> bool:
    run = model.entire.run
    return run is not None and not np.isnan(run.test_score)


def _is_shipped(model: Model) -> bool:
    return model.graph_key in SHIPPED and bool(model.run and model.run.trained_on)


def measured_on(model: Model, examples: int | None = None) -> str:
    """`examples` is how many were used, if not all of the test set."""
    run = model.entire.run
    assert run
    graph = run.graph
    counted = graph.count_examples(examples or len(graph.examples_in(TEST)))
    if run.trained_on is None:
        split = SPLIT_NAMES[graph.split_kind]
        words = tr(
            "Measured on {examples} of the test set ({split}).", examples=counted, split=split
        )
        if run.recipe is None and graph.split_kind == "random":
            words += " " + tr("This imported model may have been trained on them.")
        return words
    if _is_shipped(model) and graph.is_text:
        return tr(
            "Measured on {examples} of these {count} model-labelled sentences, which is no real"
            " test.",
            examples=counted,
            count=graph.num_graphs,
        )
    return tr(
        "Measured on {examples} here; the model was trained on {name}.",
        examples=counted,
        name=run.trained_on.name,
    )


def say_what_was_measured(model: Model) -> None:
    """For a run: its test examples, or why it has no score."""
    words = measured_on(model) if has_score(model) else why_no_score(model)
    widgets.text(words, style="quiet", link=full_dataset(model))


def why_no_score(model: Model) -> str:
    graph = model.entire.saved.graph
    if not graph.has_target.any():
        return tr(
            "There is no score to test with: no true value is known for these {examples}.",
            examples=graph.count_examples(len(graph.split)),
        )
    if not len(graph.examples_in(TEST)):
        return tr("This graph has no test examples, so there are no scores to compare.")
    return tr("There is no score to test with: ROC AUC needs a yes and a no in the test set.")


def full_dataset(model: Model) -> widgets.Link | None:
    """For a model that came with the app, this tab on the data that it learned from."""
    if not (_is_shipped(model) and model.run and model.run.trained_on):
        return None
    words = tr("Ask this on the full dataset, {name}.", name=model.run.trained_on.name)
    return widgets.Link(words, {"graph": SHIPPED[model.graph_key], "tab": state.view()["tab"]})

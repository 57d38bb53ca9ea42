"""Lesson 9, on a molecule."""

import numpy as np

from gatviz.lessons import experiments
from gatviz.messages import tr
from gatviz.ui import widgets
from gatviz.ui.learn.lesson_controls import Facts, LessonControls


def which_atoms(controls: LessonControls) -> Facts:
    text = controls.text
    groups = {name: text(name) for name in experiments.ASPIRIN}
    removed = controls.choice("remove", tr("Remove"), groups, "nothing")
    (run,) = controls.train(experiments.acids())
    versions = {name: experiments.aspirin(run, name) for name in groups}
    chances = {name: f"{np.asarray(each.outputs)[0, 0]:.1%}" for name, each in versions.items()}
    shown, readout = versions[removed], len(run.spec.layers)
    widgets.text(text("prediction", chance=chances[removed]))
    # The heads would give the answer away, so the question has the plain average.
    heads = range(shown.layer(readout).heads) if controls.is_revealed else ()
    panels = [
        {"layer": readout, "head": head, "title": tr("Head {number}", number=head)}
        for head in heads
    ]
    plain = {"layer": readout, "head": "uniform", "title": tr("Uniform")}
    controls.viewer(
        shown,
        {"node": shown.graph.ids[0], "scope": "graph"},
        300,
        leave=16,
        panels=[panels or [plain]],
        unfocused=True,
    )
    share = versions["nothing"].layer(readout).alpha[experiments.ACID_ATOMS].sum(axis=0).mean()
    equal = versions["nothing"].layer(readout).uniform[experiments.ACID_ATOMS].sum()
    return {"share": f"{share:.0%}", "equal": f"{equal:.0%}", **chances}

import pickle
import re

import gatviz
from gatviz.analysis.verdicts import model_verdict
from gatviz.messages import Note, catalogue
from tests.support import ROOT


def test_a_note_is_text_with_an_id_and_agrees_in_number():
    one, many = (Note("merged_edges", count=count) for count in (1, 1200))
    assert (one, many) == ("Merged 1 repeated edge.", "Merged 1,200 repeated edges.")
    back = pickle.loads(pickle.dumps(many))
    assert (back, back.id, back.arguments) == (many, "merged_edges", {"count": 1200})


def test_every_id_in_the_code_has_its_words():
    def used(pattern, *endings):
        paths = (path for end in endings for path in (ROOT / "gatviz").rglob(f"*.{end}"))
        return {key for path in paths for key in re.findall(pattern, path.read_text("utf-8"))}

    assert used(r'Note\(\s*"(\w+)"', "py") <= {*catalogue("notes"), *catalogue("doubts")}
    assert {"search", "kept"} & used(r'say\("(\w+)"', "js")
    assert used(r'say\("(\w+)"', "js") <= set(catalogue("drawing"))


def test_a_uniform_model_is_called_uniform():
    run = gatviz.train(gatviz.load_graph("karate"), attention="uniform", epochs=2)
    assert model_verdict(run.attention()).startswith("Attention is uniform")
    assert set(gatviz.head_report(run).verdict) == {"is uniform: a plain average"}

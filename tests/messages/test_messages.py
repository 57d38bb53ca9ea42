import ast
import json
import pickle
import re

import pytest

import gatviz
from gatviz.analysis.verdicts import model_verdict
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.drawing.script import templates_in_script
from gatviz.messages import LANGUAGES, PLACEHOLDER, Message, speaking, translations
from gatviz.messages.notes import NOTES, Note
from gatviz.messages.stored import from_json, to_json
from gatviz.model.saved import saved_from_bytes
from scripts.update_catalogue import template, worded_arguments
from tests.support import ROOT


def test_a_note_is_text_with_an_id_and_agrees_in_number():
    one, many = (Note("merged_edges", count=count) for count in (1, 1200))
    assert (one, many) == ("Merged 1 repeated edge.", "Merged 1,200 repeated edges.")
    back = pickle.loads(pickle.dumps(many))
    assert (back, back.id, back.arguments) == (many, "merged_edges", {"count": 1200})


def test_every_note_in_the_code_has_its_words():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "gatviz").rglob("*.py"))
    used = set(re.findall(r'(?:Note|notes\.add|\.note)\(\s*"(\w+)"', code))
    assert len(used) > 50
    assert used <= NOTES.keys()


def test_the_screen_has_no_keywords_and_no_python_quotes(write):
    table = write(
        "t.csv",
        "smiles,it's,other\n" + "".join(f"{'C' * n},{n}.5,{n * n}.1\n" for n in range(1, 30)),
    )
    with pytest.raises(gatviz.GatvizError) as raised:
        gatviz.load_graph(table)
    ending = "in t.csv, these columns are equally good:"
    assert str(raised.value) == f"""Choose a Target (`label`): {ending} "it's", 'other'."""
    with speaking("en", to_screen=True):
        assert str(raised.value) == f"Choose a Target: {ending} “it's”, “other”."
        assert str(Message("{name}", name="x (`label`)")) == "x (`label`)"  # a user's own text
    with speaking("ja", to_screen=True):
        assert "「it's」、「other」" in str(raised.value)
        assert "label" not in str(raised.value)


def test_a_uniform_model_is_called_uniform():
    run = gatviz.train(gatviz.load_graph("karate"), attention="uniform", epochs=2)
    assert model_verdict(run.attention()).startswith("Attention is uniform")
    assert set(gatviz.head_report(run).verdict) == {"is uniform: a plain average"}


@pytest.mark.parametrize("code", sorted(LANGUAGES.keys() - {"en"}))
def test_each_message_has_a_translation_with_its_placeholders(code):
    def placeholders(text):
        """A count may lose its plural noun."""
        return {
            (name, quote, "," if one else spec)
            for name, quote, one, _, spec in PLACEHOLDER.findall(text)
        }

    english, theirs = {each.id for each in template() if each.id}, translations(code)
    assert len(english) > 1000
    assert theirs.keys() == english, "run python -m scripts.update_catalogue, and translate"
    for text, translated in theirs.items():
        assert placeholders(translated) == placeholders(text), text
        assert translated.count("{") == len(PLACEHOLDER.findall(translated)), text


def test_no_message_is_put_together_before_it_is_translated():
    built = (ast.JoinedStr, ast.BinOp)
    assert [
        (file, each.lineno) for file, each in worded_arguments() if isinstance(each, built)
    ] == []


def test_the_viewers_words_use_only_what_its_script_can_fill():
    english = templates_in_script()
    texts = [*english, *(translations("ja")[each] for each in english)]
    found = {(quote, spec) for text in texts for _, quote, _, _, spec in PLACEHOLDER.findall(text)}
    assert found == {("", ""), ("", ",")}


def test_an_error_is_worded_for_whoever_reads_it(tmp_path):
    (path := tmp_path / "{odd}.csv").write_text("")
    with speaking("ja"), pytest.raises(gatviz.GatvizError) as raised:
        gatviz.load_graph(path)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "{odd}.csv is empty."
    with speaking("ja"):
        assert str(error) == "{odd}.csv は空です。"
    assert str(gatviz.GatvizError("a program's own {text}")) == "a program's own {text}"


def test_a_run_saved_in_one_language_reads_in_the_other(tmp_path):
    (path := tmp_path / "e.csv").write_text(
        "source,target\nmember 1,b\nb,c\nc,member 1\nd,e\ne,f\n"
    )
    with speaking("ja"):
        data = gatviz.train(gatviz.load_graph(path), epochs=1).to_bytes()
    graph = saved_from_bytes(data, "run").graph
    (note,) = (each for each in graph.notes if each.id == "no_classes")
    assert "detected by the Louvain method" in str(note)
    with speaking("ja"):
        assert "Louvain 法で検出" in str(note)
        assert graph.shown.nodes[0] == "member 1"  # the user's own name
        assert graph.shown.classes[0].endswith("の周辺")


def test_a_stored_template_cannot_reach_into_its_arguments():
    message = from_json(
        json.loads(json.dumps(to_json(Message("{a.__class__} {a:>999999} {a}", a=1))))
    )
    assert str(message) == "{a.__class__} {a:>999999} 1"


@pytest.mark.parametrize(
    "name", [n for n, e in CATALOGUE.items() if e.source is None and n != "les-miserables"]
)
def test_a_built_in_graph_has_japanese_names(name):
    graph = gatviz.load_graph(name)
    with speaking("ja"):
        shown = graph.shown
    named = [each for each, text in zip(shown.graphs, graph.smiles, strict=True) if each != text]
    texts = [shown.title, *shown.nodes, *shown.classes, *named]
    assert [text for text in texts if re.search("[a-z]{3}", text)] == []
    assert len(set(shown.nodes)) == len(set(graph.names))

"""The pages have none of the library's words, and no zero with a sign."""

import re

import pytest

from gatviz.ui.view_parts import TABS

LIBRARY_WORDS = re.compile(
    r"""
      `                            # a keyword
    | \bgraph\.[a-z] | [a-z]_[a-z] # a link's setting, or a name in the code
    | (?<!\w)'[^']+'               # Python's quotes
    | [+−-]0(\.0+)?(?![\d.]*\d)    # a signed zero
    """,
    re.VERBOSE,
)


def library_words(visitor):
    page = visitor.settle().page
    icons = page.get_by_test_id("stIconMaterial").all_inner_texts()  # a font draws these names
    lines = page.locator("body").inner_text().splitlines()
    return [line for line in lines if LIBRARY_WORDS.search(line) and line not in icons]


@pytest.mark.parametrize(
    "run", ["graph.decoys:3", "heads:many", "learning_rate:-1", "output_heads:40"]
)
def test_a_links_wrong_settings(visitor, run):
    visitor.open(f"/?graph=karate&run={run}", "[role=alert]")
    assert library_words(visitor) == []


def test_a_links_other_wrong_parts(visitor):
    visitor.open("/compare?graph=karate&min=x&sort=y&tab=matter&changes=cut-1-999")
    visitor.sees("The link's threshold for hiding edges, order could not be read")
    visitor.sees("Left out 1 change that")
    visitor.sees("stays at")


def test_a_changed_graph_option_and_the_names_of_weights(visitor):
    visitor.open("/?graph=two-clues&run=attention:gatv2,residual:True,epochs:2,graph.decoys:2")
    visitor.page.get_by_text("Work this node's numbers out").click()
    visitor.page.get_by_text("W, a and the whole vectors").click()
    visitor.sees("bᵣ")
    assert library_words(visitor) == []
    visitor.press("Train", "link").sees("attention gatv2, residual yes, epochs 2, decoys 2")
    assert library_words(visitor) == []


def test_compares_tabs(visitor):
    for tab in TABS:
        assert library_words(visitor.open(f"/compare?graph=karate&tab={tab}")) == []


def test_an_error_that_a_callback_meets(visitor, write):
    visitor.open("/open", "text=Drop one graph file")
    rows = "".join(f"{'C' * n},{n}.5,{'ab'[n % 2]}\n" for n in range(1, 30))
    visitor.upload("graph files", write("m.csv", "smiles,y,kind\n" + rows))
    visitor.sees("Train and explore")
    visitor.settle().choose("choice label", "kind")
    visitor.settle().choose("choice task", "number")
    visitor.sees("Choose another Target: in m.csv, the target column “kind” holds no numbers.")


def test_lesson_8_where_the_model_is_sure(visitor):
    visitor.open("/learn?lesson=8&layers=3&reveal=1", ".gv-co-takeaway")
    assert library_words(visitor) == []


def test_the_notes_on_an_upload(visitor, write):
    visitor.open("/open", "text=Drop one graph file")
    visitor.upload("graph files", write("e.csv", "from,to,weight\na,b,2\nb,c,1\nc,d,1\nd,a,3\n"))
    visitor.sees("are shown beside α")
    assert library_words(visitor) == []

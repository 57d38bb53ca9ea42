import json
import re

import pytest

import gatviz
from gatviz.course.prose import prose_of
from gatviz.course.script import script, supplies
from gatviz.messages import LANGUAGES, speaking
from tests.course.in_course import in_course, results


@pytest.fixture
def edit(tmp_path, monkeypatch):
    (tmp_path / "en").mkdir()
    monkeypatch.setenv("GATVIZ_LESSONS", str(tmp_path))

    def edited(idea, file="1"):
        (tmp_path / "en" / f"{file}.md").write_text(f"# Mine\n\n## idea\n\n{idea}\n", "utf-8")
        return prose_of(file, "en")["sections"]["idea"]

    return edited


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_markup_is_left_unread(code):
    with speaking(code):
        given = supplies("")
    files = [*given["lessons"], given["calculation"]]
    pieces = [html for file in files for html in file["sections"].values()]
    pieces += [html for steps in results(2)["steps"].values() for html in steps.values()]
    pieces += [merge["formula"] for merge in results(5).values()]
    assert re.findall(r".{0,20}(?:\\|\$|\*\*|\[\[|\{\{|\ue000).{0,20}", " ".join(pieces)) == []


def test_a_fact_is_a_slot_in_words_in_bold_and_in_mathematics(edit):
    slot = '<span data-fact="now"></span>'
    assert edit("正解は**{{now}}**です") == f"<p>正解は<strong>{slot}</strong>です</p>\n"
    assert f"<mtext>{slot}</mtext>" in edit("$x = {{now}}$")
    assert "<math" not in edit("$$\n{{formula}}\n$$", file="5")


def test_an_edit_as_people_really_type_and_save_it(edit, tmp_path):
    assert edit("It costs $5, or $10 for W = [[1, 2], [3, 4]].").count("<") == 2
    assert edit(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$").count("<mtr>") == 2
    (tmp_path / "en" / "a sketch.png").write_bytes(b"PNG")
    assert 'src="data:image/png;base64,UE5H"' in edit("![](<a sketch.png>)")

    options = "## Options\r\n* [] Café au\r\n  lait, déjà vu\r\n* [X] Yes\r\n"
    (tmp_path / "en" / "1.md").write_bytes(options.encode("cp1252"))
    prose = prose_of("1", "en")
    assert prose["title"] == "Averaging neighbours"
    assert prose["options"] == [
        {"html": "Café au\nlait, déjà vu", "isRight": False},
        {"html": "Yes", "isRight": True},
    ]


def test_a_folder_of_edits_that_would_change_nothing_is_refused(edit, tmp_path, monkeypatch):
    monkeypatch.setenv("GATVIZ_LESSONS", str(tmp_path / "en"))
    with pytest.raises(gatviz.GatvizError, match="the folder that holds en/"):
        prose_of("1", "en")


def test_a_lecturers_text_stays_text(edit):
    html = edit("<script>alert(1)</script> [x](javascript:alert(1)) $\\text{<img src=x>} < 1$")
    assert "&lt;script&gt;" in html
    assert not re.search("<script|<img|href=", html)


@pytest.mark.parametrize(
    ("idea", "message"),
    [
        ("{{accuracy}}", r"en/1\.md: \{\{accuracy\}\} is no number"),
        ("[[gradient]]", r"en/1\.md: \[\[gradient\]\] is not in the glossary"),
        ("## Example\nMine", r"en/1\.md: ## example is no section"),
        ("## options\n- [ ] No", r"en/1\.md: no option is marked as right"),
        ("![A sketch](gone.png)", r"en/1\.md: the picture gone\.png is not beside it"),
        ("![Not a picture](1.md)", r"en/1\.md: the picture 1\.md is not beside it"),
        (r"$x^$", r"Cannot read the mathematics of en/1\.md"),
    ],
)
def test_a_mistake_in_an_edit_is_named(edit, idea, message):
    with pytest.raises(gatviz.GatvizError, match=message):
        edit(idea)


def test_a_link_that_names_no_lesson_opens_the_first_and_turning_stops_at_the_ends():
    def after(query, *steps):
        return in_course(
            f"""
            const place = new Place();
            place.go(4);
            place.follow({json.dumps(query)});
            for (const step of given) place.turn(step);
            return place.query([], "");
            """,
            steps,
        )

    assert after("?lang=ja") == "?lesson=4"
    assert {after(f"?lesson={each}") for each in ("0", "10", "2.5", "x", "__proto__")} == {
        "?lesson=1"
    }
    assert after("?lesson=1&present=1", -1) == "?lesson=1&present=1"
    assert after("?lesson=9", 1, 1, 1) == "?lesson=9&reveal=1"


def test_top_level_names_are_unique():
    names = re.findall(r"(?m)^(?:async )?(?:function|class|const|let) (\w+)", script())
    assert len(names) > 300
    assert {name for name in names if names.count(name) > 1} == set()

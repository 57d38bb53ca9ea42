import re
from itertools import product

import pytest

import gatviz
from gatviz.lessons.text import load_text

LESSONS = list("123456789")


@pytest.mark.parametrize("file", [*LESSONS, "calculation", "glossary"])
def test_japanese_has_every_section_and_fact_of_english(file):
    english, japanese = (load_text(file, language) for language in ("en", "ja"))
    assert english.sections.keys() == japanese.sections.keys()
    for key, text in english.sections.items():
        facts = dict.fromkeys(re.findall(r"\{\{(\w+)\}\}", text), "FACT")
        assert set(re.findall(r"\{\{(\w+)\}\}", japanese.sections[key])) == set(facts), key
        assert "[[" not in english(key, facts) + japanese(key, facts)


@pytest.mark.parametrize(("file", "language"), list(product(LESSONS, ["en", "ja"])))
def test_a_lesson_has_its_parts_one_right_answer_and_no_typed_results(file, language):
    text = load_text(file, language)
    assert {"idea", "question", "answer", "takeaway"} <= text.sections.keys()
    assert text.sections["options"].count("- [x] ") == 1
    assert not re.search(r"\d\.\d|\d\s*[%％]", "".join(text.sections.values()))


def test_a_lecturer_can_replace_one_file(tmp_path, monkeypatch):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "1.md").write_bytes("\ufeff# Mine\r\n\r\n## Idea\r\n{{x}} {{y}}".encode())
    monkeypatch.setenv("GATVIZ_LESSONS", str(tmp_path))
    assert load_text("1", "en")("idea", x=1, y=2) == "1 2"
    assert load_text("1", "en").sections["takeaway"].startswith("Not every neighbour")
    assert load_text("2", "en").title.startswith("One coefficient")
    with pytest.raises(gatviz.GatvizError, match=r"en/1\.md: \{\{y\}\} is no number"):
        load_text("1", "en")("idea", x=1)

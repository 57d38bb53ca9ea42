"""The lessons' Markdown as HTML, with a slot wherever the page puts a number that it computes."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gatviz.core.errors import errors_about
from gatviz.lessons.text import ANSWER, FACT, Text, load_text, original_text

# While Markdown is read, a fact stands between two private-use letters, where it counts as a word.
_MARKED_FACT = re.compile("\ue000(?P<name>\\w+)\ue001")


def mathml(latex: str, display: str = "block") -> str:
    # LaTeX puts a thin space after a function's name, and the converter does not.
    spaced = re.sub(r"\\(exp|log|max|min)(?=\s)", r"\\\1\\,", latex)
    root = convert_to_element(spaced, display=display)
    # Its own way of writing the tree escapes nothing, since its symbols are already entities.
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {
            name: html.unescape(value) for name, value in element.attrib.items() if name != "href"
        }
    return ElementTree.tostring(root, encoding="unicode")


def _mathematics(latex: str, options: dict[str, Any]) -> str:
    if _MARKED_FACT.fullmatch(latex.strip()):  # the fact is itself a formula
        return latex.strip()
    latex = _MARKED_FACT.sub(lambda fact: rf"\text{{{fact[0]}}}", latex)
    return mathml(latex, "block" if options["display_mode"] else "inline")


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, double_inline=True, renderer=_mathematics)
)


@lru_cache(maxsize=1000)
def _html(markdown: str, is_inline: bool) -> str:
    marked = FACT.sub(lambda fact: f"\ue000{fact['name']}\ue001", markdown)
    rendered = _MARKDOWN.renderInline(marked) if is_inline else _MARKDOWN.render(marked)
    return _MARKED_FACT.sub(r'<span data-fact="\g<name>"></span>', rendered)


def prose_of(file: str, language: str) -> dict[str, object]:
    """`Prose` in desk.js."""
    text = load_text(file, language)
    _check_facts(text)

    def as_html(markdown: str, is_inline: bool = False) -> str:
        name = f"{language}/{file}.md"
        with errors_about("Cannot read the mathematics of {file}", file=name):
            return text.with_tooltips(_html(markdown, is_inline))

    options = [
        {"html": as_html(answer["text"], is_inline=True), "isRight": answer["mark"] == "x"}
        for answer in ANSWER.finditer(text.sections.get("options", ""))
    ]
    sections = {name: as_html(markdown) for name, markdown in text.sections.items()}
    return {"title": text.title, "sections": sections, "options": options}


def _check_facts(text: Text) -> None:
    """An edited file may quote only what the original does."""
    original = original_text(text.file, text.language)
    known = dict.fromkeys(FACT.findall(" ".join(original.sections.values())), "")
    for section in text.sections:
        text(section, known)

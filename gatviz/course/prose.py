"""The lessons' Markdown as HTML, with a slot wherever the page puts a number that it computes."""

import base64
import html
import mimetypes
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gatviz.core.errors import errors_about
from gatviz.lessons.text import FACT, Text, edited_folder, load_text, original_text
from gatviz.messages import Message

# "- [x] The right one", with any lines that continue it.
_OPTION = re.compile(r"^ *[-*+] +\[(?P<mark>[ xX]?)\] +(?P<text>.+(?:\n(?! *[-*+] +\[).+)*)", re.M)
_LOCAL_PICTURE = re.compile(r'<img src="(?!https?:|data:)(?P<name>[^"]*)"')
# While Markdown is read, a fact stands between two private-use letters, where it counts as a word.
_MARKED_FACT = re.compile("\ue000(?P<name>\\w+)\ue001")


def mathml(latex: str, display: str = "block") -> str:
    # LaTeX puts a thin space after a function's name, and the converter does not.
    spaced = re.sub(r"\\(exp|log|max|min)(?=\s)", r"\\\1\\,", latex)
    root = convert_to_element(spaced.replace("{aligned}", "{split}"), display=display)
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


# Without `allow_digits`, two prices in a sentence are no formula.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_digits=False, double_inline=True, renderer=_mathematics)
)


@lru_cache(maxsize=1000)
def _html(markdown: str, is_inline: bool) -> str:
    marked = FACT.sub(lambda fact: f"\ue000{fact['name']}\ue001", markdown)
    rendered = _MARKDOWN.renderInline(marked) if is_inline else _MARKDOWN.render(marked)
    return _MARKED_FACT.sub(r'<span data-fact="\g<name>"></span>', rendered)


def prose_of(file: str, language: str) -> dict[str, object]:
    """`Prose` in desk.js."""
    text = load_text(file, language)
    _check_against_original(text)

    def as_html(markdown: str, is_inline: bool = False) -> str:
        with errors_about("Cannot read the mathematics of {file}", file=f"{language}/{file}.md"):
            rendered = text.with_tooltips(_html(markdown, is_inline))
        return _LOCAL_PICTURE.sub(lambda found: _embedded(text, found["name"]), rendered)

    options = [
        {"html": as_html(option["text"], is_inline=True), "isRight": option["mark"] in ("x", "X")}
        for option in _OPTION.finditer(text.sections.get("options", ""))
    ]
    if "options" in text.sections and not any(option["isRight"] for option in options):
        raise text.mistake(Message("no option is marked as right with - [x]"))
    sections = {name: as_html(markdown) for name, markdown in text.sections.items()}
    return {"title": text.title, "sections": sections, "options": options}


def _check_against_original(text: Text) -> None:
    """An edited file may have only the sections and the numbers that the page has."""
    original = original_text(text.file, text.language)
    known = dict.fromkeys(FACT.findall(" ".join(original.sections.values())), "")
    for section in text.sections:
        if section not in original.sections:
            unshown = Message("## {section} is no section that it shows", section=section)
            raise text.mistake(unshown)
        text(section, known)


def _embedded(text: Text, name: str) -> str:
    """The start of a picture's tag, with the picture in it, so that a site needs no other file."""
    folder = edited_folder(text.language)
    name = unquote(html.unescape(name))
    kind, _ = mimetypes.guess_type(name)
    if not (folder and (folder / name).is_file() and kind and kind.startswith("image/")):
        raise text.mistake(Message("the picture {name} is not beside it", name=name))
    data = base64.b64encode((folder / name).read_bytes()).decode()
    return f'<img src="data:{kind};base64,{data}"'

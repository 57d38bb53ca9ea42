"""Lesson prose, from Markdown files that a lecturer can edit. docs/teaching.md has the syntax."""

import html
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gatviz.core.errors import GatvizError, errors_about

HEADING = re.compile(r"^## +(.+?) *$", re.MULTILINE)
FACT = re.compile(r"\{\{(?P<name>\w+)\}\}")  # {{accuracy}}
TERM = re.compile(r"\[\[(?P<term>.+?)(?:\|(?P<shown>.+?))?\]\]")  # [[head]] or [[head|heads]]
ANSWER = re.compile(r"^- \[(?P<mark>.)\] (?P<text>.+)$", re.MULTILINE)  # - [x] The right one
TERM_STYLE = Path(__file__).with_name("terms.css").read_text("utf-8")


@dataclass(frozen=True)
class Text:
    file: str
    language: str
    title: str
    sections: Mapping[str, str]

    def __call__(
        self, section: str, facts: Mapping[str, object] | None = None, /, **more: object
    ) -> str:
        """A section as Markdown, with {{facts}} filled in and [[terms]] given their tooltips."""
        known = {**(facts or {}), **more}
        try:
            filled = FACT.sub(lambda fact: str(known[fact["name"]]), self.sections[section])
            return self.with_tooltips(filled)
        except KeyError as error:
            raise GatvizError(
                "{language}/{file}.md: the section {section!r} needs {error}, which does not"
                " exist.",
                language=self.language,
                file=self.file,
                section=section,
                error=error,
            ) from error

    def with_tooltips(self, text: str) -> str:
        return TERM.sub(self._with_tooltip, text)

    def _with_tooltip(self, found: re.Match[str]) -> str:
        glossary = load_text("glossary", self.language)
        meaning = html.escape(glossary.sections[found["term"].casefold()])
        shown = found["shown"] or found["term"]
        return f'<span class="gatviz-term" tabindex="0" data-tip="{meaning}">{shown}</span>'


def original_text(file: str, language: str) -> Text:
    return _read(Path(__file__).parent / language / f"{file}.md")


def load_text(file: str, language: str) -> Text:
    """Read on every use, so that an edit shows at once.

    The sections of a file of the same name under GATVIZ_LESSONS take the place of gatviz's own.
    """
    original = original_text(file, language)
    folder = os.environ.get("GATVIZ_LESSONS")
    path = Path(folder or "", language, f"{file}.md")
    if not (folder and path.is_file()):
        return original
    edited = _read(path)
    return replace(edited, sections={**original.sections, **edited.sections})


def _read(path: Path) -> Text:
    with errors_about("Cannot read {file}", file=path.name):
        prose = path.read_text("utf-8-sig")
    title, *parts = HEADING.split(prose)  # then a heading, its body, the next heading, …
    sections = {
        heading.casefold(): body.strip()
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }
    return Text(path.stem, path.parent.name, title.strip().removeprefix("#").strip(), sections)

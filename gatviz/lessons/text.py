"""Lesson prose, from Markdown files that a lecturer can edit. docs/teaching.md has the syntax."""

import html
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gatviz.core.errors import GatvizError

HEADING = re.compile(r"^## +(.+?) *$", re.MULTILINE)
FACT = re.compile(r"\{\{(?P<name>\w+)\}\}")  # {{accuracy}}
TERM = re.compile(r"\[\[(?P<term>.+?)(?:\|(?P<shown>.+?))?\]\]")  # [[head]] or [[head|heads]]
ANSWER = re.compile(r"^- \[(?P<mark>.)\] (?P<text>.+)$", re.MULTILINE)  # - [x] The right one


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
            return TERM.sub(self._with_tooltip, filled)
        except KeyError as error:
            raise GatvizError(
                "{language}/{file}.md: the section {section!r} needs {error}, which does not"
                " exist.",
                language=self.language,
                file=self.file,
                section=section,
                error=error,
            ) from error

    def _with_tooltip(self, found: re.Match[str]) -> str:
        glossary = load_text("glossary", self.language)
        meaning = html.escape(glossary.sections[found["term"].casefold()])
        shown = found["shown"] or found["term"]
        return f'<span class="gatviz-term" tabindex="0" data-tip="{meaning}">{shown}</span>'

    def options(self, facts: Mapping[str, object]) -> list[tuple[str, bool]]:
        """The question's answers, and whether each is the right one."""
        answers = ANSWER.finditer(self("options", facts))
        return [(answer["text"], answer["mark"] == "x") for answer in answers]


def load_text(file: str, language: str) -> Text:
    """A Markdown file, read on every use so that an edit shows at once."""
    prose = _path_of(file, language).read_text("utf-8-sig")
    title, *parts = HEADING.split(prose)  # then a heading, its body, the next heading, …
    sections = {
        heading.casefold(): body.strip()
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }
    return Text(file, language, title.strip().removeprefix("#").strip(), sections)


def _path_of(file: str, language: str) -> Path:
    """A file of the same name under GATVIZ_LESSONS takes the place of gatviz's own."""
    name = Path(language, f"{file}.md")
    folder = os.environ.get("GATVIZ_LESSONS")
    if folder and (folder / name).is_file():
        return folder / name
    return Path(__file__).parent / name

"""Lesson prose, from Markdown files that a lecturer can edit. docs/teaching.md has the syntax."""

import html
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gatviz.core.errors import GatvizError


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
            filled = re.sub(
                r"\{\{(\w+)\}\}", lambda found: str(known[found[1]]), self.sections[section]
            )
            return re.sub(r"\[\[(.+?)(?:\|(.+?))?\]\]", self._term, filled)
        except KeyError as error:
            raise GatvizError(
                "{language}/{file}.md: the section {section!r} needs {error}, which does not"
                " exist.",
                language=self.language,
                file=self.file,
                section=section,
                error=error,
            ) from error

    def _term(self, found: re.Match[str]) -> str:
        meaning = html.escape(load_text("glossary", self.language).sections[found[1].casefold()])
        return (
            '<span class="gatviz-term" tabindex="0"'
            f' data-tip="{meaning}">{found[2] or found[1]}</span>'
        )

    def options(self, facts: Mapping[str, object]) -> list[tuple[str, bool]]:
        """The question's answers, and whether each is the right one."""
        return [
            (text, mark == "x")
            for mark, text in re.findall(r"(?m)^- \[(.)\] (.+)$", self("options", facts))
        ]


def load_text(file: str, language: str) -> Text:
    """A Markdown file, read on every use so that an edit shows at once.

    A file of the same name under GATVIZ_LESSONS takes its place.
    """
    folders = filter(None, (os.environ.get("GATVIZ_LESSONS"), str(Path(__file__).parent)))
    paths = (Path(folder, language, f"{file}.md") for folder in folders)
    prose = next(path for path in paths if path.is_file()).read_text("utf-8-sig")
    head, *parts = re.split(r"(?m)^## +(.+?) *$", prose)
    names = (name.casefold() for name in parts[::2])
    bodies = (body.strip() for body in parts[1::2])
    sections = dict(zip(names, bodies, strict=True))
    return Text(file, language, head.strip().removeprefix("#").strip(), sections)

"""Lesson prose, from Markdown files that a lecturer can edit. docs/teaching.md has the syntax."""

import html
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gatviz.core.errors import GatvizError, errors_about
from gatviz.messages import LANGUAGES, Message
from gatviz.messages.notes import Notes

HEADING = re.compile(r"^## +(.+?) *$", re.MULTILINE)
FACT = re.compile(r"\{\{(?P<name>\w+)\}\}")  # {{accuracy}}
# [[head]] or [[head|heads]]. It starts with a letter, as the matrix [[1, 2], [3, 4]] does not.
TERM = re.compile(r"\[\[(?P<term>[^\W\d][^\[\]|]*)(?:\|(?P<shown>.+?))?\]\]")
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

        def fill(fact: re.Match[str]) -> str:
            if fact["name"] not in known:
                raise self.mistake(Message("{fact} is no number that it computes", fact=fact[0]))
            return str(known[fact["name"]])

        return self.with_tooltips(FACT.sub(fill, self.sections[section]))

    def mistake(self, what: Message) -> GatvizError:
        return GatvizError("{file}: {what}.", file=f"{self.language}/{self.file}.md", what=what)

    def with_tooltips(self, text: str) -> str:
        return TERM.sub(self._with_tooltip, text)

    def _with_tooltip(self, found: re.Match[str]) -> str:
        glossary = load_text("glossary", self.language)
        term = found["term"].casefold()
        if term not in glossary.sections:
            raise self.mistake(Message("{term} is not in the glossary", term=found[0]))
        meaning = html.escape(glossary.sections[term])
        shown = found["shown"] or found["term"]
        return f'<span class="gatviz-term" tabindex="0" data-tip="{meaning}">{shown}</span>'


def original_text(file: str, language: str) -> Text:
    return _parsed(
        (Path(__file__).parent / language / f"{file}.md").read_text("utf-8"), file, language
    )


def edited_folder(language: str) -> Path | None:
    """Where a lecturer keeps their own files in this language, if they have any."""
    folder = os.environ.get("GATVIZ_LESSONS")
    if not folder:
        return None
    if not any(Path(folder, code).is_dir() for code in LANGUAGES):
        raise GatvizError("GATVIZ_LESSONS must name the folder that holds en/ or ja/.")
    return Path(folder, language)


def load_text(file: str, language: str) -> Text:
    """Read on every use, so that an edit shows at once.

    The sections of a file of the same name under GATVIZ_LESSONS take the place of gatviz's own.
    """
    original = original_text(file, language)
    folder = edited_folder(language)
    if folder is None or not (folder / f"{file}.md").is_file():
        return original
    from gatviz.readers.text import decode

    name = f"{language}/{file}.md"
    with errors_about("Cannot read {file}", file=name):
        data = (folder / f"{file}.md").read_bytes()
    edited = _parsed(decode(data, name, None, Notes()), file, language)
    sections = {**original.sections, **edited.sections}
    return Text(file, language, edited.title or original.title, sections)


def _parsed(prose: str, file: str, language: str) -> Text:
    title, *parts = HEADING.split(prose)  # then a heading, its body, the next heading, …
    sections = {
        heading.casefold(): body.strip()
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }
    return Text(file, language, title.strip().removeprefix("#").strip(), sections)

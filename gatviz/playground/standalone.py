"""The playground as one self-contained page, which works from a disk."""

import html
import json
from string import Template

from gatviz.core.errors import require_choice
from gatviz.drawing.notebook import inside_script, plotly_script
from gatviz.messages import LANGUAGES, speaking, tr
from gatviz.playground.script import asset, script, supplies


def playground_html(language: str = "en") -> str:
    require_choice("language", language, LANGUAGES)
    with speaking(language, to_screen=True):
        return Template(asset("standalone.html")).substitute(
            title=html.escape(f"gatviz: {tr('Playground')}"),
            language=language,
            style=asset("playground.css"),
            plotly=plotly_script(),
            script=script(),
            supplies=inside_script(json.dumps(supplies())),
        )

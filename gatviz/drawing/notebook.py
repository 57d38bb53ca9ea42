"""Pages and figures that show in a notebook whose server has no Plotly extension, offline."""

import base64
import gzip
import html
import json
from functools import cache

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs, get_plotlyjs_version

PLOTLY_HEIGHT = 450  # of a figure that sets none
SPARE_HEIGHT = 8  # so that the frame needs no scroll bar


@cache
def plotly_script() -> str:
    """For a module script. Gzipped, since every output of a notebook holds its own copy."""
    packed = base64.b64encode(gzip.compress(get_plotlyjs().encode(), mtime=0)).decode()
    return (
        f"// plotly.js v{get_plotlyjs_version()}\n"
        f'const packed = Uint8Array.from(atob("{packed}"), (letter) => letter.charCodeAt(0));\n'
        'const gunzip = new DecompressionStream("gzip");\n'
        "const unpacked = new Blob([packed]).stream().pipeThrough(gunzip);\n"
        "(0, eval)(await new Response(unpacked).text());"
    )


def inside_script(json_text: str) -> str:
    """The same JSON, in which no "</script>" can end the element that holds it."""
    return json_text.replace("<", "\\u003c")


def framed(page: str, height: float) -> str:
    style = f"width:100%;height:{height:.0f}px;border:0"
    return f'<iframe title="gatviz" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Figure(go.Figure):
    """A notebook takes Plotly's own output if it can show that, and otherwise the HTML."""

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, object]:
        data = inside_script(self.to_json())
        config = "{responsive: true, showSendToCloud: false}"
        draw = f"Plotly.newPlot(document.body, {{...{data}, config: {config}}})"
        script = f'<script type="module">{plotly_script()}\n{draw}</script>'
        page = f'<!doctype html><body style="margin:0">{script}'
        return {
            "application/vnd.plotly.v1+json": json.loads(data),
            "text/html": framed(page, (self.layout.height or PLOTLY_HEIGHT) + SPARE_HEIGHT),
        }

    def _ipython_display_(self) -> None:
        from IPython.display import display

        advice = "<gatviz figure; call .show() to open it>"
        display(self._repr_mimebundle_() | {"text/plain": advice}, raw=True)

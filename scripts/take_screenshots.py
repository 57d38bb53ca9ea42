"""Retake the first screen's cards, the manual's pictures and the README's animation.

python -m scripts.take_screenshots

It works the real app in Chromium, and needs Cora.
"""

import base64
import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from gatviz.drawing.theme import GREY, INK
from gatviz.ui.explore.start_cards import CARDS
from tests.browser.driver import Visitor, chromium, serving

ROOT = Path(__file__).parent.parent
PAGES = {"compare": "/compare?graph=two-clues&uniform=1", "molecule": "/?graph=solubility"}
CARD_SIZE = (122, 68)
ANIMATION_SIZE = (960, 540)
FRAME_MS = 1700
POINTER_RADIUS = 14
# The drawing on view, small and without words, in colours that suit both themes.
AS_CARD = f"""(() => {{
  const {{ figure }} = viewer.stage;
  figure.draw({{ ...figure.grid, width: 170, height: 96 }});
  const traces = figure.plot.data.filter((trace) => trace.mode !== "text");
  const data = JSON.parse(JSON.stringify(traces).replaceAll("{INK}", "{GREY}"));
  const {{ layout }} = figure.plot;
  for (const {{ line }} of data) if (line?.width) line.width *= 2;
  return viewer.plotly.toImage({{ data, layout }}, {{ format: "png", width: 170, height: 96 }});
}})()"""


def draw_cards(visitor: Visitor) -> None:
    for graph in CARDS:
        address = visitor.open(f"/?graph={graph}").inside(AS_CARD)
        picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
        filled = ImageOps.pad(picture.crop(picture.getbbox()), CARD_SIZE)
        filled.save(ROOT / "gatviz/ui/explore/pictures" / f"{graph}.png")


class Film:
    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.frames: list[Image.Image] = []
        visitor.page.evaluate("addEventListener('pointerup', e => (self.at = [e.x, e.y]), true)")

    def shoot(self) -> None:
        """With a ring where the last click was."""
        page = self.visitor.settle().page
        page.mouse.move(0, 0)
        page.wait_for_timeout(1000)
        frame = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        if clicked := page.evaluate("self.at"):
            ImageDraw.Draw(frame).circle(clicked, POINTER_RADIUS, outline="#2f6fd0", width=4)
        self.frames.append(frame.resize(ANIMATION_SIZE, Image.Resampling.LANCZOS))

    def save(self, path: Path) -> None:
        first, *others = self.frames
        first.save(path, save_all=True, append_images=others, duration=FRAME_MS, loop=0)


def film_a_visit(visitor: Visitor) -> None:
    film = Film(visitor.open("/?graph=sentences"))
    for act in (
        lambda: None,
        lambda: visitor.click_edge("7", "9"),
        lambda: visitor.press("Undo").settle().click_head(1),
        lambda: visitor.click_node("3"),
        lambda: visitor.press("A molecule").sees("Aspirin"),
        lambda: visitor.press("Read-out"),
    ):
        act()
        film.shoot()
    film.save(ROOT / "docs/explore.gif")


if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        draw_cards(Visitor(browser, server.url))
    with serving() as server, chromium() as browser:  # which now shows the new cards
        film_a_visit(Visitor(browser, server.url))
        for name, path in PAGES.items():
            visitor = Visitor(browser, server.url).open(path)
            visitor.page.wait_for_timeout(2000)
            visitor.page.screenshot(path=ROOT / "docs" / f"{name}.png")

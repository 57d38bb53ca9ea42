"""Work the playground with real pointer events. The benchmark uses this too."""

from playwright.sync_api import expect

PLAYGROUND = ".gv-playground[data-ready]"
CENTRE = """(selector) => {
  const box = document.querySelector(selector).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
# The grid is the plane's first trace, and runs from −3 to 3.
PLACE_IN_PLANE = """([x, y]) => {
  const grid = document.querySelector("[data-surface=plane] .trace").getBoundingClientRect();
  return [grid.x + (grid.width * (3 + x)) / 6, grid.y + (grid.height * (3 - y)) / 6];
}"""
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def handle(surface, key):
    return f"[data-surface={surface}] [data-handle='{key}']"


class Player:
    def __init__(self, visitor):
        self.page = visitor.page
        self.root = self.page.locator(PLAYGROUND)

    def inside(self, expression):
        """Evaluate JavaScript with `playground` in scope."""
        return self.root.evaluate(f"({{playground}}) => {expression}")

    def press(self, *keys):
        for key in keys:
            self.page.locator(f".gv-playground [data-key='{key}']").click()
            self.page.evaluate(NEXT_FRAME)

    def is_solved(self, truth):
        expect(self.root).to_have_attribute("data-solved", str(truth).lower())

    def place(self, function, argument):
        return self.page.evaluate(function, argument)

    def centre(self, surface, key):
        return self.place(CENTRE, handle(surface, key))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()
        self.page.evaluate(NEXT_FRAME)

    def drag_in_plane(self, key, point):
        self.drag(self.centre("plane", key), self.place(PLACE_IN_PLANE, point))

    def join(self, one, other):
        self.drag(self.centre("network", one), self.centre("network", other))

import pytest
from playwright.sync_api import expect

from tests.browser.driver import VIEWER
from tests.browser.playing import PLACE_IN_PLANE, PLAYGROUND, Player, handle
from tests.browser.test_firefox import Fox, firefox, needs_firefox  # noqa: F401

FITS = """() => [...document.querySelectorAll(".gv-playground > *")].every((part) => {
  const box = part.getBoundingClientRect();
  return box.bottom <= innerHeight && box.right <= innerWidth;
})"""


@pytest.fixture(scope="module")
def on_disk(site):
    return (site / "playground.html").as_uri()


def solve_each_challenge(player):
    is_solved = player.is_solved
    player.press("challenge 1")
    is_solved(False)
    player.drag_in_plane("a_sender", [1.2, 2])
    is_solved(True)

    player.press("challenge 2")
    is_solved(False)
    player.drag_in_plane("a_sender", [0, 0])
    is_solved(True)

    player.press("challenge 3")
    player.join(2, 4)
    player.join(2, 5)
    is_solved(False)
    player.join(0, 1)  # which cuts that edge
    is_solved(True)

    player.press("challenge 4")
    player.drag_in_plane("a_sender", [-1, 1])
    is_solved(False)
    player.press("head 1")
    player.drag_in_plane("a_sender", [-1, -1])
    is_solved(True)

    player.press("challenge 5")
    player.drag_in_plane(0, [2, -2.6])
    player.drag_in_plane(1, [-2.6, 2])
    is_solved(False)
    player.press("kind gatv2")
    is_solved(True)


def survives_a_reload(player):
    setup = player.inside("playground.setup")
    player.page.wait_for_timeout(400)  # the address follows the last change
    player.page.reload()
    assert player.inside("playground.setup") == setup


def test_each_challenge_is_solved_by_dragging_from_a_disk(visit, on_disk):
    player = Player(visit().open(on_disk, PLAYGROUND))
    solve_each_challenge(player)
    assert player.page.evaluate(FITS)
    survives_a_reload(player)
    player.press("reset")
    player.page.go_back()
    expect(player.root).to_have_attribute("data-solved", "true")


def test_in_the_app_nothing_reruns_until_the_graph_opens_in_explore(visitor):
    player = Player(visitor.open("/playground", PLAYGROUND))
    sent = visitor.messages_sent
    solve_each_challenge(player)
    assert visitor.messages_sent == sent
    assert player.page.evaluate(FITS)
    survives_a_reload(player)

    rows = player.page.locator(".gv-pg-side tbody tr").all_inner_texts()
    alpha = {row.split()[0]: float(row.split()[-1]) for row in rows}
    player.press("explore")
    player.page.locator(VIEWER).first.wait_for()
    visitor.settle().is_focused_on("A")
    assert visitor.listed_alpha() == pytest.approx(alpha, abs=0.006)


def test_by_keyboard_with_names_that_stay_text_and_a_damaged_link(visit, on_disk):
    visitor = visit().open(on_disk, PLAYGROUND)
    player = Player(visitor)
    page = player.page
    player.press("add", "tool join")
    page.locator(handle("network", 6)).press("Enter")
    page.locator(handle("network", 2)).press("Enter")
    page.locator(handle("plane", 2)).press("Shift+ArrowUp")
    page.locator(handle("network", 0)).press("Delete")
    setup = player.inside("playground.setup")
    assert [1, 5] in setup["edges"]
    assert setup["nodes"][1]["h"] == [1.2, -1]

    page.get_by_text("Name, W and problem").press("Enter")
    visitor.type_into(page.get_by_label("This node's name"), "<i>x</i>")
    survives_a_reload(player)
    visitor.sees("<i>x</i> listens to")
    expect(page.locator("[data-surface=network] text", has_text="<i>x</i>")).to_have_count(1)

    link = page.url
    page.goto(link[:-20])
    visitor.sees("The link is damaged")
    page.goto(link + "A" * 8000)
    visitor.sees("The link is too long")


def test_the_calculation_plays_and_training_learns(visit, on_disk):
    visitor = visit().open(on_disk, PLAYGROUND)
    player = Player(visitor)
    player.press("play")
    expect(player.page.locator(".gv-pg-steps [aria-pressed=true]")).to_contain_text("z = W h")
    visitor.sees("gives each sender a score e")
    player.press("step 4", "step 5", "train")
    visitor.sees("6 of 6 right")


def test_a_finger_solves_a_challenge_on_a_phone(visit, on_disk):
    visitor = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    player = Player(visitor.open(on_disk, PLAYGROUND))
    player.press("challenge 1")
    assert player.page.evaluate("document.documentElement.scrollWidth") == 390
    touches = visitor.context.new_cdp_session(player.page)
    start = player.centre("plane", "a_sender")
    end = player.page.evaluate(PLACE_IN_PLANE, [1.2, 2])
    for kind, places in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        points = [{"x": x, "y": y} for x, y in places]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(player.root).to_have_attribute("data-solved", "true")


class FirefoxPlayer(Player):
    def __init__(self, fox):
        self.fox = fox

    def place(self, function, argument):
        return [round(each) for each in self.fox.evaluate(function, argument)]

    def press(self, *keys):
        for key in keys:
            self.fox.found(f"{PLAYGROUND} [data-key='{key}']").click()
            self.fox.next_frame()

    def drag(self, start, end):
        mouse = self.fox.browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*start).pointer_down().pointer_move(*end).pointer_up().perform()
        self.fox.next_frame()

    def is_solved(self, truth):
        self.fox.found(f"[data-solved={str(truth).lower()}]")


@needs_firefox
def test_each_challenge_is_solved_in_firefox(firefox, on_disk):  # noqa: F811
    firefox.navigate(on_disk)
    solve_each_challenge(FirefoxPlayer(Fox(firefox)))

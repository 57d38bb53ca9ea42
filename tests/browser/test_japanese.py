import re

from playwright.sync_api import expect

from gatviz.ui.compare.page import QUESTIONS
from gatviz.ui.view_parts import TABS

LESSON = ".gv-course[data-ready]"
# Everything that a reader or a screen reader meets, but for code, mathematics and icon fonts.
WORDS = """() => {
  const skipped = "style, script, noscript, code, pre, math, .katex, [data-testid=stIconMaterial]";
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const OURS = ":is(.gv-viewer, .gv-course) *";
  const found = [];
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    if (!parent.closest(skipped) && getComputedStyle(parent).fontSize !== "0px")
      found.push(walker.currentNode.data);
  }
  for (const [where, name] of [["*", "placeholder"], ["*", "data-title"], ["*", "data-tip"],
                               [OURS, "title"], [OURS, "aria-label"]])
    for (const each of document.querySelectorAll(`${where}[${name}]`))
      found.push(each.getAttribute(name));
  for (const plot of document.querySelectorAll(".js-plotly-plot"))
    found.push(...(plot.data ?? []).flatMap((trace) => trace.hovertext ?? []));
  return found;
}"""
# File names, code, and names of programs and people are the same in every language.
CODE = r"\S*[(=#1]\S*c\S*|\S*c\S*[(=#1]\S*|[\w.*-]*\.[a-z]\w*(\([^)]*\))?|\w+_\w*|'[^']*'|<br>|\w+="
# A tooltip that is restyled, an icon's name, and the header's button while a page runs.
STREAMLITS = {"Fullscreen", "add icon", "Stop"}
NAMES = {
    "gatviz", "networkx", "club", "softmax", "exp", "mol", "torch", "pytorch", "node", "link",
    "pyGAT", "out",
}  # fmt: skip


def english(visitor):
    """Texts with a lower-case word in them, as every English sentence and most labels have."""

    def has_words(text):
        words = re.findall(r"(?<![A-Za-z])[a-z][A-Za-z]{2,}", re.sub(CODE, " ", text))
        return set(words) - NAMES or re.fullmatch(r"[A-Z][a-z]{2,}", text.strip())

    found = set(filter(has_words, visitor.settle().page.evaluate(WORDS)))
    return found - {"Cora", "Citeseer", "Tolokers", "English"} - STREAMLITS


def test_the_switch_starts_from_the_browser_and_follows_the_visitor(visit, server):
    visitor = visit(server.url, locale="ja-JP").open("/?graph=two-clues")
    page = visitor.page
    assert english(visitor) == set()
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    visitor.search("問い 12")
    visitor.is_focused_on("question 12")

    # The same model, at the same time, in someone else's language.
    other = visit(server.url).open("/?graph=two-clues")
    other.sees("follows the colour witness")
    assert "lang" not in other.page.url

    visitor.press("English", "radio").sees("question 12")
    visitor.is_focused_on("question 12")
    visitor.press("Compare", "link").sees("Report card")
    visitor.settle().page.reload()
    visitor.sees("Report card")
    visitor.press("日本語", "radio").sees("成績表")
    expect(page).to_have_url(re.compile("lang=ja"))
    # A table is a canvas, whose text for screen readers can lag behind the page.
    expect(page.get_by_text("If uniform", exact=True)).to_have_count(0)
    assert english(visitor) == set()


def test_no_page_has_english_in_japanese(visitor, tmp_path):
    page, found = visitor.page, set()

    def look():
        found.update(english(visitor))

    visitor.open("/?graph=karate&lang=ja&layer=7")
    page.get_by_text("この節点の数値を順に計算する").click()
    for menu in ("概要", "共有", "書き出し"):
        page.get_by_role("button", name=menu).first.click()
        look()
        page.keyboard.press("Escape")
    visitor.press("比較", "link").sees("成績表")
    for at, tabs in enumerate(QUESTIONS.values()):
        page.get_by_role("tab").nth(at).click()
        for place, name in enumerate(tabs):
            visitor.settle().page.get_by_role("tab").nth(len(QUESTIONS) + place).click()
            if name == "matter":
                visitor.press("すべて一様にする").sees("すべてのヘッドを一様に変更")
            look()

    visitor.press("学習", "link").sees("学習の準備")
    look()
    visitor.type_into(page.locator(".st-key-train-heads input"), "99")
    visitor.sees("ヘッドの数は 1 から 32 までの整数にしてください")
    visitor.type_into(page.locator(".st-key-train-heads input"), "3")
    visitor.settle().press("学習").sees("この学習結果を探索")
    look()

    visitor.press("開く", "link").sees("ここにドロップ")
    look()
    for name, text in {
        "cut.csv": "a,b\nb,c,d,e\n",
        "ab.csv": "始点,終点,重み\na,b,2\nb,c,1\nc,c,1\n",
    }.items():
        (tmp_path / name).write_text(text, "utf-8")
        visitor.upload("graph files", tmp_path / name)
        visitor.sees(name)
        look()
        page.reload()
        visitor.press("破棄").settle()
    assert found == set()


def test_no_lesson_or_molecule_has_english_in_japanese(visitor):
    found = set()
    for lesson in range(1, 10):
        found |= english(visitor.open(f"/learn?lesson={lesson}&lang=ja", LESSON))
        visitor.press("答えを見る").page.locator(".gv-co-takeaway").wait_for()
        found |= english(visitor)
    found |= english(visitor.open("/?graph=molecules&lang=ja&smiles=C("))
    for tab in TABS:
        found |= english(visitor.open(f"/compare?graph=molecules&tab={tab}&lang=ja"))
    assert found == set()

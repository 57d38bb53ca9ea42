"""Retake the manual's pictures from the real app: python -m scripts.take_screenshots"""

from pathlib import Path

from tests.browser.driver import Visitor, chromium, serving

DOCS = Path(__file__).parent.parent / "docs"
PAGES = {"explore": "/", "compare": "/compare?uniform=1"}

if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        for name, path in PAGES.items():
            Visitor(browser, server.url).open(path).page.screenshot(path=DOCS / f"{name}.png")

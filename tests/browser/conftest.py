import pytest

from tests.browser.driver import SHORT_LIVED_PAGES, Visitor, chromium


@pytest.fixture(scope="package")
def browser():
    with chromium(SHORT_LIVED_PAGES) as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Makes visitors, and fails the test if any met a script error or called another host."""
    visitors = []

    def new_visitor(base="", **options):
        visitors.append(Visitor(browser, base, **options))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []


@pytest.fixture(scope="package")
def tab_on_the_app(browser, server):
    return Visitor(browser, server.url)


@pytest.fixture(scope="package")
def tab_on_files(browser):
    return Visitor(browser)


@pytest.fixture
def visitor(tab_on_the_app):
    """A new visitor in an old tab, where a page loads in half the time. To change the tab itself,
    as by routing its requests, use `visit`.
    """
    yield tab_on_the_app
    assert tab_on_the_app.start_afresh() == []


@pytest.fixture
def reader(tab_on_files):
    """The same, for pages on disk."""
    yield tab_on_files
    assert tab_on_files.start_afresh() == []

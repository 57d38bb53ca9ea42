import pytest

from tests.browser.driver import Visitor, chromium, serving


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server():
    with serving() as running:
        yield running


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


@pytest.fixture
def visitor(visit, server):
    return visit(server.url)

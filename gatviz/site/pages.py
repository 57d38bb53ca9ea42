"""Every file of a site, by its path. Pages link to each other by relative addresses only."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from gatviz.course import script as course
from gatviz.course.results import results_script
from gatviz.drawing import script as viewer
from gatviz.drawing.notebook import inside_script
from gatviz.lessons.text import load_text
from gatviz.messages import LANGUAGES, language, speaking, tr
from gatviz.playground import script as playground
from gatviz.site.gallery import Exhibit

# Each file's path, and how to make its text.
Makers = dict[str, Callable[[], str]]
ROOT_LANGUAGE = "en"  # the others have a folder each
INDEX = "index.html"
COURSE = "course.html"
PLAYGROUND = "playground.html"


def site_files(exhibits: list[Exhibit]) -> Makers:
    pages: Makers = {
        INDEX: partial(_index, exhibits),
        COURSE: _course,
        PLAYGROUND: _playground,
        **{f"lessons/{each}.js": partial(results_script, each) for each in course.LESSONS},
    }
    for exhibit in exhibits:
        for position in range(exhibit.page_count):
            pages[exhibit.file(position)] = partial(_exhibit, exhibit, position)
    makers = _assets()
    for code in LANGUAGES:
        for name, make in pages.items():
            makers[_folder(code) + name] = partial(_in_language, code, make)
    return makers


def _folder(code: str) -> str:
    return "" if code == ROOT_LANGUAGE else f"{code}/"


def _in_language(code: str, make: Callable[[], str]) -> str:
    with speaking(code, to_screen=True):
        return make()


def _asset(name: str) -> str:
    return (files("gatviz.site") / name).read_text("utf-8")


def _assets() -> Makers:
    styles = course.style(), playground.asset("playground.css"), _asset("site.css")
    return {
        "assets/style.css": lambda: "".join(styles),
        "assets/plotly.js": get_plotlyjs,
        "assets/index.js": lambda: _program("", ""),
        "assets/viewer.js": lambda: _program(viewer.script(), "new Viewer(main).update(supplies);"),
        "assets/course.js": lambda: _program(
            course.script(), "new Course(main, Plotly, supplies);"
        ),
        "assets/playground.js": lambda: _program(
            playground.script(), "new Playground(main, Plotly, supplies);"
        ),
    }


def _program(definitions: str, start: str) -> str:
    """A plain script in a scope of its own: a page opened from a disk cannot load a module."""
    opening = viewer.IMPORTS_AND_EXPORTS.sub("", _asset("start.js"))
    return f'"use strict";\n{{\n{definitions}\n{{\n{opening}\n{start}\n}}\n}}\n'


def _link(address: str, words: str, attributes: str = "") -> str:
    return f'<a href="{address}"{attributes}>{escape(words)}</a>'


def _page(file: str, title: str, content: str, program: str, supplies: object = None) -> str:
    code = language.get()
    root = "../" if _folder(code) else ""
    links = [_link(INDEX, "gatviz", ' class="site-home"')]
    sections = {
        COURSE: tr("Learn"),
        PLAYGROUND: tr("Playground"),
        f"{INDEX}#gallery": tr("Gallery"),
    }
    for address, words in sections.items():
        links.append(_link(address, words, ' aria-current="page"' if address == file else ""))
    for other, name in LANGUAGES.items():
        if other != code:
            address = root + _folder(other) + file
            links.append(_link(address, name, f' hreflang="{other}" lang="{other}"'))

    scripts = []
    if supplies is not None:
        data = inside_script(json.dumps(supplies, separators=(",", ":")))
        scripts.append(f'<script type="application/json" id="supplies">{data}</script>')
        scripts.append(f'<script charset="utf-8" src="{root}assets/plotly.js"></script>')
    scripts.append(f'<script charset="utf-8" src="{root}assets/{program}.js"></script>')
    return Template(_asset("page.html")).substitute(
        language=code,
        root=root,
        title=escape(f"gatviz: {title}"),
        navigation="\n".join(links),
        content=content,
        scripts="\n".join(scripts),
    )


def _course() -> str:
    return _page(COURSE, tr("Learn"), "", "course", course.supplies(results="lessons"))


def _playground() -> str:
    return _page(PLAYGROUND, tr("Playground"), "", "playground", playground.supplies())


def _exhibit(exhibit: Exhibit, position: int) -> str:
    title, verdict, payload = exhibit.handout(position)
    neighbours = {position - 1: f"‹ {tr('Previous')}", position + 1: f"{tr('Next')} ›"}
    links = [
        _link(exhibit.file(other), words)
        for other, words in neighbours.items()
        if other in range(exhibit.page_count)
    ]
    content = f"<h1>{escape(title)}</h1>\n<p>{escape(verdict)} {' '.join(links)}</p>"
    return _page(exhibit.file(position), title, content, "viewer", payload)


def _list(links: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{link}</li>\n" for link in links) + "</ul>"


def _index(exhibits: list[Exhibit]) -> str:
    headline = tr("See what a Graph Attention Network attends to")
    titles = {each: load_text(str(each), language.get()).title for each in course.LESSONS}
    parts = [
        f"<h1>{headline}</h1>",
        f"<h2>{tr('Learn')}</h2>",
        _list(_link(f"{COURSE}?lesson={at}", f"{at}. {title}") for at, title in titles.items()),
        f"<h2>{tr('Playground')}</h2>",
        _list([_link(PLAYGROUND, tr("Edit a graph, and watch α follow"))]),
        f'<h2 id="gallery">{tr("Gallery")}</h2>',
    ]
    for exhibit in exhibits:
        positions = range(exhibit.page_count)
        parts.append(f"<h3>{escape(exhibit.title())}</h3>")
        parts.append(f"<p>{escape(exhibit.about())}</p>")
        parts.append(_list(_link(exhibit.file(at), exhibit.name(at)) for at in positions))
    content = '<div class="site-index">\n' + "\n".join(parts) + "\n</div>"
    return _page(INDEX, headline, content, "index")

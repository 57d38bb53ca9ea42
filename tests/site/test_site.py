import gzip
import json
import re
import shutil
from dataclasses import replace

import pytest

import gatviz
from gatviz.site.folder import MANIFEST, write_site
from gatviz.site.gallery import MAX_GRAPHS, own_exhibits
from tests.support import ROOT

FIXTURES = sorted((ROOT / "tests" / "fixtures").glob("*.gatviz"))


def files_of(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_every_page_is_reached_from_the_index_and_asks_for_nothing_from_outside(site):
    reached, waiting = set(), [site / "index.html"]
    while waiting:
        path = waiting.pop()
        assert path.is_file()
        reached.add(path)
        if path.suffix == ".html":
            for address in re.findall(r'(?:href|src)="([^"?#]*)', path.read_text("utf-8")):
                assert not address.startswith("/")
                target = (path.parent / address).resolve()
                if address != "data:," and target not in {*reached, *waiting}:
                    waiting.append(target)
    assert set(site.rglob("*.html")) <= reached
    assert {"sentences-12.html", "ja/sentences-ja-12.html", "solubility-40.html"} < files_of(site)


def test_the_site_and_its_first_lesson_are_small(site):
    assert sum((site / name).stat().st_size for name in files_of(site)) < 40e6
    first = ["course.html", "lessons/1.js", "lessons/2.js"]
    first += [f"assets/{name}" for name in ("style.css", "plotly.js", "course.js")]
    assert sum(len(gzip.compress((site / name).read_bytes())) for name in first) < 2.5e6


def test_a_run_is_announced_and_goes_again_when_it_is_left_out(cli, tmp_path, karate_run):
    name = '</script><img src=x onerror="alert(1)">'
    replace(karate_run, graph=replace(karate_run.graph, name=name)).save(tmp_path / "my.gatviz")
    folder = tmp_path / "new" / "site"
    status, output, errors = cli("site", tmp_path / "my.gatviz", *FIXTURES, "-o", folder)
    assert status == 0
    assert errors.index("whoever can open the site can read") < errors.index("files/s")
    assert str(folder / "index.html") in output
    for page in ("index.html", "run-1-1.html", "ja/run-1-1.html"):
        text = (folder / page).read_text("utf-8")
        assert "&lt;img src=x" in text
        assert "<img" not in text
        assert str(tmp_path) not in text
    assert (folder / f"run-{1 + len(FIXTURES)}-1.html").is_file()

    (folder / ".git").mkdir()
    (folder / ".git" / "HEAD").write_text("kept")
    assert cli("site", "-o", folder)[0] == 0
    assert not list(folder.rglob("run-*"))
    assert (folder / ".git" / "HEAD").read_text() == "kept"


def test_what_is_said_not_to_be_written_is_not(tmp_path, write):
    edges = write(
        "e.csv", "source,target\n" + "".join(f"n{i},n{(i + 1) % 12}\n" for i in range(12))
    )
    rows = "".join(f"n{i},{'xy'[i % 2]},{7654321 + i}\n" for i in range(12))
    graph = gatviz.load_graph(edges, write("n.csv", "id,label,salary\n" + rows))
    (exhibit,) = own_exhibits([gatviz.train(graph, epochs=3)])
    pack = exhibit.handout(0).payload["overview"]
    assert "76543" not in json.dumps(pack)
    assert set(pack["layers"][0]) >= {"senders", "alpha"}
    assert not {"features", "weights"} & {*pack, *pack["layers"][0]}


def test_a_large_set_shows_its_first_graphs_and_says_so(molecules_run):
    (exhibit,) = own_exhibits([molecules_run])
    count = molecules_run.graph.num_graphs
    assert exhibit.about() == f"The first {MAX_GRAPHS} of {count:,} graphs."
    assert f"({MAX_GRAPHS} of {count:,} graphs): whoever" in exhibit.what_it_reveals()


@pytest.mark.parametrize("mine", ["notes.txt", "index.html", "assets/photo.png"])
def test_a_folder_that_holds_something_else_is_refused_untouched(cli, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    status, _, errors = cli("site", "-o", tmp_path)
    assert status == 1
    assert f"holds {mine.partition('/')[0]}, which is no part of a gatviz site" in errors
    assert files_of(tmp_path) == {mine}
    assert (tmp_path / mine).read_text() == "mine"


def test_an_earlier_site_with_a_file_or_a_link_of_the_users_is_refused(tmp_path):
    folder, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    write_site(folder, {"ja/index.html": "old"})
    (folder / "ja" / "slides.pdf").write_text("mine")
    with pytest.raises(gatviz.GatvizError, match=r"holds ja/slides\.pdf"):
        write_site(folder, {"ja/index.html": "new"})
    (folder / "ja" / "slides.pdf").unlink()
    shutil.move(folder / "ja", elsewhere)
    (folder / "ja").symlink_to(elsewhere)
    with pytest.raises(gatviz.GatvizError, match="holds ja,"):
        write_site(folder, {"ja/index.html": "new"})
    assert (elsewhere / "index.html").read_text() == "old"


def test_a_manifest_cannot_delete_outside_its_folder(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / MANIFEST).write_text("../thesis.txt\n")
    write_site(tmp_path / "site", {"index.html": ""})
    assert (tmp_path / "thesis.txt").exists()


def test_a_bad_run_or_a_bad_edit_leaves_an_earlier_site_whole(cli, tmp_path, write, monkeypatch):
    folder = tmp_path / "site"
    write_site(folder, {"index.html": "old"})
    assert cli("site", write("broken.gatviz", "no"), "-o", folder)[0] == 1
    (tmp_path / "en").mkdir()
    write("en/3.md", "# Mine\n## idea\n{{nothing}}")
    monkeypatch.setenv("GATVIZ_LESSONS", str(tmp_path))
    status, _, errors = cli("site", "-o", folder)
    assert (status, "en/3.md" in errors) == (1, True)
    assert (folder / "index.html").read_text() == "old"

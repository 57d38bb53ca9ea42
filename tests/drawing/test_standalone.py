import gatviz


def test_show_opens_a_page_from_a_script(karate_run, monkeypatch, tmp_path):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    path = gatviz.show(karate_run.attention())
    assert path.parent == tmp_path / "gatviz-pages"
    assert opened == [path.as_uri()]
    assert "member 12" in path.read_text("utf-8")

"""Open's way to run a trained model on another graph."""

import pandas as pd
from playwright.sync_api import expect

from gatviz.model.shipped import shipped_run
from tests.browser.driver import VIEWER, serving
from tests.readers.networks.test_sentences import conllu
from tests.support import close

TAB = "Run this model on another graph"
MOLECULES = "name,smiles\n<b>x</b>,CCO\nbroken,C1C\nphenol,c1ccccc1O\n"


def test_new_molecules_become_a_run_that_outlasts_a_restart(visit, write, tmp_path):
    table = write("new.csv", MOLECULES)
    home = str(tmp_path / "home")
    with serving(GATVIZ_HOME=home) as server:
        visitor = visit(server.url).open("/?graph=solubility")
        visitor.press("Open", "link").press(TAB, "tab").settle()
        visitor.upload("unseen files", table)
        visitor.sees("skipped 1 molecule of new.csv")
        visitor.sees("<b>x</b>")
        predictions = pd.read_csv(visitor.settle().download("Download predictions (CSV)", tmp_path))
        typed = [shipped_run("solubility").predict(each).prediction for each in predictions.smiles]
        assert list(predictions.name) == ["<b>x</b>", "phenol"]
        close(predictions.predicted, typed, 1e-4)
        visitor.press("Keep and explore").sees("2 molecules. Click one")
        link = visitor.settle().page.url.removeprefix(server.url)
        visitor.page.goto("about:blank")
    with serving(port=server.port, GATVIZ_HOME=home):
        visitor.open(link).press("About").sees("skipped 1 molecule of new.csv")
        visitor.page.keyboard.press("Escape")
        visitor.press("Train", "link").sees("This graph has no training examples")
        expect(visitor.page.locator(".st-key-run-1")).to_contain_text("trained on ESOL")
        assert not visitor.settle().page.get_by_role("button", name="Train").count()
        visitor.page.goto("about:blank")


def test_missing_columns_are_named_and_another_model_can_be_chosen(visitor, write):
    visitor.open("/?graph=five-nodes").press("Open", "link").press(TAB, "tab").settle()
    visitor.upload("unseen files", write("new.csv", MOLECULES))
    expect(visitor.page.get_by_role("alert")).to_contain_text("sport")
    visitor.settle().page.locator("[class*=st-key-unseen-model] input").click()
    visitor.page.keyboard.type("ESOL")
    visitor.page.get_by_role("option", name="ESOL").click()
    visitor.sees("2 molecules")


def test_a_new_sentence_in_japanese(visit, server, write):
    sentence = conllu(
        "# text = *猫*が鳴く", "1 猫 NOUN 3 nsubj", "2 が ADP 1 case", "3 鳴く VERB 0 root"
    )
    visitor = visit(server.url, locale="ja-JP").open("/?graph=sentences-ja")
    visitor.page.locator("a[href*='open']").first.click()
    visitor.press("このモデルを別のグラフで実行", "tab").settle()
    visitor.upload("unseen files", write("猫.conllu", sentence))
    visitor.press("保存して探索").page.wait_for_selector(VIEWER)
    expect(visitor.page.locator(".gatviz-sentence span")).to_have_text("*猫*が鳴く")
    visitor.sees("1 文。クリックすると開きます。")

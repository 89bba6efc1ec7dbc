"""The Change page before it has anything to compare, and once its own steps have been followed."""

from streamlit.testing.v1 import AppTest

from ctxviz.ui import change
from ctxviz.views.sources import import_source
from tests.support import ROOT, SMALL_MODEL


def test_the_empty_page_gives_steps_that_lead_to_a_question(home, tmp_path, monkeypatch):
    def visit(**query):
        page = AppTest.from_file(str(ROOT / "pages" / "change.py"), default_timeout=120)
        page.query_params.update(query, model=SMALL_MODEL)
        assert not page.run().exception
        return page

    def questions(*names):
        for name in names:
            (path := tmp_path / names[0][0] / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"The bank was shut, says {path.stem}.")
        page = visit(data=import_source(str(tmp_path / names[0][0])), word="bank")
        return [option.replace("\\", "") for option in page.segmented_control[0].options]

    monkeypatch.setattr("streamlit.page_link", lambda *page, **options: None)  # it needs the app's navigation
    monkeypatch.setattr(change, "show_ranking", lambda state: None)
    said = " ".join(element.proto.body for element in visit().main.get("html"))
    assert all(words in said for words in ("Starter set has no dates", "1851-letter.txt", "Add data", "Import"))
    assert questions("1851-letter.txt", "1902-diary.txt") == ["Which words changed?", "How did “bank” change?"]
    assert questions("news/a.txt", "verse/b.txt") == ["Which words differ?", "How does “bank” differ?"]

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.text import clean
from guesthouse.files.house.guides import read_guides, teach


def facts(folder, guide="spa"):
    problems = []
    guides = read_guides(folder / "guides", {}, problems)
    assert problems == []
    return guides[guide].facts


def write(folder, text, encoding="utf-8"):
    (folder / "guides").mkdir()
    (path := folder / "guides" / "Spa.toml").write_bytes(text.encode(encoding))
    return path


def test_teaching_starts_a_guide(tmp_path):
    taught = teach(tmp_path, "Spa", "มีซาวน่าไหม", "ไม่มีค่ะ", "th")
    (fact,) = facts(tmp_path)
    assert (fact.id, fact.asks, fact.text) == (taught, ("มีซาวน่าไหม",), {"th": "ไม่มีค่ะ"})


@pytest.mark.parametrize(
    "text", ['# Mine\r\n[[facts]]\r\nen = "Oil." # too', '# Mine\nfacts = [{ en = "Oil." }] # too\n']
)
def test_the_same_question_replaces_its_answer_and_keeps_the_owners_notes(tmp_path, text):
    path = write(tmp_path, text, "utf-16")
    first = teach(tmp_path, "spa", "Is there a sauna?", "没有。", "zh")
    teach(tmp_path, "spa", "Towels?", "Free.", "en")
    assert teach(tmp_path, "spa", "is there a  sauna", "Yes.", "en") == first
    assert [fact.text for fact in facts(tmp_path)] == [{"en": "Oil."}, {"en": "Yes."}, {"en": "Free."}]
    assert all(note in path.read_text(encoding="utf-8") for note in ("# Mine", "# too"))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(alphabet=st.sampled_from("\"'\\\n\r\0\x1b\ud800[]#=a{}ก😀")))
def test_any_text_comes_back_as_text(question, answer):
    with TemporaryDirectory() as folder:
        for _ in range(2):
            teach(Path(folder), "spa", f"Q{question}", f"A{answer}", "fr")
        assert [fact.text for fact in facts(Path(folder))] == [{"en": clean(f"A{answer}")}]


@pytest.mark.parametrize("name", ["", "../house", "a/b", "a\\b", ".hidden", "refund", "NUL", "x" * 300])
def test_a_name_that_is_no_guide_writes_nothing(tmp_path, name):
    with pytest.raises(DeskError, match="cannot be the name"):
        teach(tmp_path, name, "Sauna?", "No.", "en")
    assert list(tmp_path.iterdir()) == []


def test_a_broken_guide_is_left_as_it_was(tmp_path):
    path = write(tmp_path, "title = Spa")
    with pytest.raises(FileError, match="line 1"):
        teach(tmp_path, "spa", "Sauna?", "No.", "en")
    assert path.read_text() == "title = Spa"


def test_answers_taught_at_once_are_all_kept(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        taught = set(pool.map(lambda n: teach(tmp_path, "spa", f"Question {n}", "Yes.", "en"), range(8)))
    assert {fact.id for fact in facts(tmp_path)} == taught

import os

import pytest

from guesthouse.domain.errors import DeskError
from guesthouse.files.house.folder import copy_sample_house, has_house, house_stamp, load_house


def test_a_copy_of_the_sample_is_the_same_house(tmp_path, house):
    home = tmp_path / "new" / "home"
    assert not has_house(home)
    written = copy_sample_house(home)
    assert has_house(home)
    assert load_house(home) == house
    assert set(written) == {path for path in home.rglob("*") if path.is_file()}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_owner_can_read_the_copy(tmp_path):
    copy_sample_house(home := tmp_path / "home")
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home, *home.rglob("*")))


def test_copying_again_overwrites_nothing(tmp_path):
    copy_sample_house(tmp_path)
    (tmp_path / "house.toml").write_text("mine")
    assert copy_sample_house(tmp_path) == []
    assert (tmp_path / "house.toml").read_text() == "mine"


def test_a_home_that_is_a_file_is_refused_in_words(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(DeskError, match="cannot be written"):
        copy_sample_house(tmp_path / "home")


def test_the_stamp_follows_house_files_and_nothing_else(tmp_path):
    copy_sample_house(tmp_path)
    first = house_stamp(tmp_path)
    (tmp_path / "desk.db").touch()
    assert house_stamp(tmp_path) == first
    (tmp_path / "guides").mkdir(exist_ok=True)
    (guide := tmp_path / "guides" / "spa.toml").touch()
    added = house_stamp(tmp_path)
    guide.write_text("phrase = false")
    assert len({first, added, house_stamp(tmp_path)}) == 3

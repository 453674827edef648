import pytest

from guesthouse.desk.preferences import Preferences, read_preferences, remember


def test_each_choice_is_kept_beside_the_others(tmp_path):
    remember(tmp_path, staff="น้อย")
    remember(tmp_path, theme="paper")
    assert read_preferences(tmp_path) == Preferences(staff="น้อย", theme="paper")


@pytest.mark.parametrize("stored", [b"", b"\xff{", b"[1]", b'{"staff": 3, "colour": "red"}'])
def test_damaged_preferences_are_the_defaults(tmp_path, stored):
    (tmp_path / "preferences.json").write_bytes(stored)
    assert read_preferences(tmp_path) == Preferences()

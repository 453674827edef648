import hashlib
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from guesthouse.embedding import download
from guesthouse.embedding.encoder import WordEncoder, encode_cached, encoder_is_cached, load_encoder


@pytest.fixture
def downloads(encoder, cache, monkeypatch):
    """Stands a copy of the real model in for the download, and lists each time that it is asked for."""
    asked = []
    model = cache / encoder.name

    def fetch(work, progress):
        asked.append(work)
        (work / "weights").write_bytes(b"weights")
        return work / "weights", model / download.TOKENIZER

    monkeypatch.setattr(download, "_fetch", fetch)
    monkeypatch.setitem(download._SHA256, download._WEIGHTS, hashlib.sha256(b"weights").hexdigest())
    monkeypatch.setattr(download, "_convert", lambda *to: shutil.copytree(model, to[1], dirs_exist_ok=True))
    return asked


class Counting(WordEncoder):
    semantic = True
    calls = 0

    def encode(self, texts):
        self.calls += 1
        return super().encode(texts)


def test_one_meaning_lies_close_in_three_languages(encoder):
    english, thai, chinese, unrelated = encoder.encode(
        ["Where can I eat?", "กินข้าวที่ไหนดี", "哪里可以吃饭", "My bag was stolen"]
    )
    assert min(english @ thai, english @ chinese) > 0.8 > 0.3 > english @ unrelated


def test_the_tuned_copy_puts_what_is_asked_for_before_what_it_is_about(encoder):
    texts = ["please refund the 200 baht", "no need to refund the 200 baht", "i want my money back"]
    asked, refused, demanded = encoder.tuned.encode(texts)
    assert asked @ demanded > asked @ refused


@pytest.mark.parametrize("semantic", [True, False])
def test_any_text_gives_a_unit_row(encoder, semantic):
    chosen = encoder if semantic else WordEncoder()
    rows = chosen.encode(["", "👍", "\ud800", "word " * 2000, "twice", "twice"])
    assert rows.dtype == np.float32
    assert np.linalg.norm(rows, axis=1) == pytest.approx(np.ones(6), abs=1e-4)
    assert chosen.encode([]).shape == (0, rows.shape[1])


def test_threads_each_get_their_own_vectors(encoder):
    texts = [f"room {number} is {'very ' * number}nice" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        rows = np.concatenate(list(pool.map(lambda text: encoder.encode([text]), texts)))
    assert np.array_equal(rows, encoder.encode(texts))


def test_a_cached_encoder_loads_with_no_network(encoder, cache, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("The network was used"))
    assert encoder_is_cached(cache)
    assert load_encoder(cache).semantic


def test_a_failed_download_leaves_word_matching_and_says_why(tmp_path, monkeypatch):
    def offline(work, progress):
        raise ConnectionError

    monkeypatch.setattr(download, "_fetch", offline)
    encoder = load_encoder(tmp_path)
    assert not encoder.semantic
    assert "internet" in encoder.notice
    assert not encoder_is_cached(tmp_path)


def test_a_download_that_is_not_the_pinned_file_is_thrown_away(tmp_path, downloads, monkeypatch):
    monkeypatch.setitem(download._SHA256, download._WEIGHTS, hashlib.sha256(b"others").hexdigest())
    assert "arrived damaged (model.safetensors" in load_encoder(tmp_path).notice
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "GUESTHOUSE_CACHE" in load_encoder(tmp_path / "file" / "cache").notice


def test_first_starts_side_by_side_download_once(tmp_path, downloads):
    together = threading.Barrier(2)

    def start(_):
        together.wait()
        return load_encoder(tmp_path).semantic

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(start, range(2))) == [True, True]
    assert len(downloads) == 1


def test_damaged_weights_and_a_killed_download_are_cleared_and_rebuilt(tmp_path, downloads):
    folder = tmp_path / load_encoder(tmp_path).name
    with (folder / "model.bin").open("r+b") as weights:
        weights.seek(50_000_000)
        weights.write(b"damage")
    (folder.with_suffix(".part") / "built").mkdir(parents=True)
    told = []
    assert load_encoder(tmp_path, told.append).semantic
    assert len(downloads) == 2 and "is damaged" in told[0]
    assert {path for path in tmp_path.iterdir() if path.is_dir()} == set(download.folders(tmp_path))


def test_an_upgrade_builds_the_tuned_copy_and_clears_an_older_one(tmp_path, downloads):
    base, tuned = download.folders(tmp_path)
    load_encoder(tmp_path)
    tuned.rename(tuned.with_name("minilm-l12-tuned-00000000"))
    told = []
    assert load_encoder(tmp_path, told.append).tuned.name == tuned.name
    assert {path for path in tmp_path.iterdir() if path.is_dir()} == {base, tuned}
    assert "damaged" not in str(told)


def test_fixed_texts_are_encoded_again_only_when_changed_or_damaged(tmp_path):
    encoder = Counting()
    first = encode_cached(encoder, ["breakfast"], tmp_path)
    assert np.array_equal(encode_cached(encoder, ["breakfast"], tmp_path), first)
    assert encoder.calls == 1
    next((tmp_path / "vectors").iterdir()).write_bytes(b"PK\x03\x04 damage")
    assert np.array_equal(encode_cached(encoder, ["breakfast"], tmp_path), first)
    assert not np.array_equal(encode_cached(encoder, ["laundry"], tmp_path), first)


def test_vectors_need_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert len(encode_cached(Counting(), ["breakfast"], tmp_path / "file")) == 1

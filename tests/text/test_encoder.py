import hashlib
import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.text.encoder import Encoder, download_size
from tests.encoders import REAL_ENCODER, WIDTH, write_encoder
from tests.endpoints import Handler
from tests.support import parsing_meanwhile, serving
from tests.text.encoder_reference import FILE, TEXTS, TINY

COMMIT = "a" * 40


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "cache"))
    return write_encoder(tmp_path / "tiny")


@pytest.fixture
def real():
    try:
        assert REAL_ENCODER.width == 384
    except EurovocKgError as error:
        pytest.skip(str(error))
    return REAL_ENCODER


def cosines(encoder, reference):
    return (encoder.encode(TEXTS) * np.load(FILE)[reference]).sum(axis=1)


@pytest.mark.slow
def test_the_default_encoder_gives_the_reference_implementations_vectors(real):
    found = cosines(real, "real")
    assert found.min() > 0.99
    assert found.mean() > 0.997


@pytest.mark.parametrize("kind", TINY)
def test_each_pooling_and_type_gives_the_reference_implementations_vectors(folder, kind):
    encoder = Encoder.fetch(write_encoder(folder, **TINY[kind]))
    assert cosines(encoder, kind).min() > 0.9995
    assert all(cosines(encoder, other).min() < 0.9995 for other in TINY.keys() - {kind})


@pytest.mark.slow
def test_a_vector_depends_neither_on_the_other_texts_nor_on_the_threads(real, monkeypatch):
    texts = [f"{a} {b}" for a in ("oil", "milk", "tax") for b in ("price", "market", "law")]
    texts += [*TEXTS[:6], "oil price"]
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "3")
    together = real.encode(texts)
    monkeypatch.setenv("EUROVOC_KG_WORKERS", "1")
    with ThreadPoolExecutor(4) as callers:
        alone = list(callers.map(lambda text: real.encode([text])[0], texts))
    assert np.array_equal(together, alone)


def test_an_encoder_is_loaded_while_python_is_being_parsed(folder):
    Encoder.fetch(folder).encode(["oil"])  # The libraries are imported.
    encoder = Encoder.fetch(write_encoder(folder, seed=71))
    with parsing_meanwhile():
        found = encoder.encode(["oil"])
    assert np.linalg.norm(found) == pytest.approx(1)


def test_any_texts_give_rows_of_length_one(folder):
    encoder = Encoder.fetch(folder)
    rows = encoder.encode(["", " \n", "half a pair \ud83d", "\0", "word " * 100_000], 10_000)
    assert rows.dtype == np.float32
    assert np.allclose(np.linalg.norm(rows, axis=1), [1] * 5)
    assert encoder.encode([]).shape == (0, WIDTH)


def test_only_the_first_tokens_count(folder):
    rows = Encoder.fetch(folder).encode(["a b c d", "a b c", "a b"], most_tokens=5)
    assert np.array_equal(rows[0], rows[1])
    assert not np.allclose(rows[1], rows[2])


def test_a_copy_of_the_folder_serves_another_machine(folder, tmp_path, monkeypatch):
    encoder = Encoder.fetch(folder)
    expected, sent = encoder.encode(TEXTS), pickle.dumps(encoder)
    assert len(sent) < 200
    assert str(tmp_path).encode() not in sent
    monkeypatch.setenv("EUROVOC_KG_CACHE", str(tmp_path / "elsewhere"))
    with pytest.raises(EurovocKgError, match=f"fetch-encoder FOLDER --revision {encoder.revision}"):
        pickle.loads(sent).encode(TEXTS)
    with pytest.raises(InputError, match="unchanged copy"):
        Encoder.fetch(write_encoder(tmp_path / "other", seed=1), encoder.revision)
    copy = shutil.copytree(folder, tmp_path / "renamed")
    assert download_size(copy) == 0
    Encoder.fetch(copy, encoder.revision)
    assert np.array_equal(pickle.loads(sent).encode(TEXTS), expected)


def test_a_missing_encoder_names_the_command_that_gets_it(folder):
    with pytest.raises(EurovocKgError, match=f"`eurovoc-kg fetch-encoder a/b --revision {COMMIT}`"):
        Encoder("a/b", COMMIT).encode(["text"])


@pytest.mark.parametrize("lost", ["encoder.json", "pieces.npy"])
def test_an_incomplete_conversion_is_made_again_by_one_of_several_callers(folder, tmp_path, lost):
    converted = tmp_path / "cache" / "encoders" / Encoder.fetch(folder).revision
    files = set(converted.iterdir())
    (converted / lost).rename(converted / ".left.partial")
    with ThreadPoolExecutor(4) as callers:
        [encoder] = set(callers.map(Encoder.fetch, [folder] * 4))
    assert set(converted.iterdir()) == files
    assert cosines(encoder, "mean").min() > 0.9995


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", {"model_type": "mpnet"}, "its type is mpnet"),
        ("config.json", {"model_type": "bert", "hidden_act": "relu"}, "hidden_act is relu"),
        ("config.json", {"model_type": "bert"}, "does not fit config.json"),
        ("config.json", b"<html>", "config.json is not JSON"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "a Dense module"),
        ("1_Pooling/config.json", {"pooling_mode_lasttoken": True}, "pooling is lasttoken"),
        ("tokenizer.json", b"{", "tokenizer.json is damaged"),
        ("model.safetensors", b"version https://git-lfs", "model.safetensors is damaged"),
        ("model.safetensors", None, "lacks model.safetensors"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused(folder, file, content, message):
    (folder / file).unlink(missing_ok=True)
    if content:
        written = content if isinstance(content, bytes) else json.dumps(content).encode()
        (folder / file).write_bytes(written)
    with pytest.raises(InputError, match=message):
        Encoder.fetch(folder)


def hub_of(folder, downloaded):
    """The Hugging Face hub with the one model, `us/tiny`."""
    files = {x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*.*")}

    class Hub(Handler):
        def do_HEAD(self):
            name = self.path.partition(f"/{COMMIT}/")[2]
            tag = hashlib.sha256(files[name]).hexdigest()
            self.send(b"", length=len(files[name]), ETag=tag, X_Repo_Commit=COMMIT)

        def answer(self, body):
            if "us/tiny" not in self.path:
                self.send(b"{}", 404, X_Error_Code="RepoNotFound")
            elif self.path.startswith("/api/"):
                listed = [{"rfilename": name} for name in (*files, "pytorch_model.bin")]
                self.send(json.dumps({"id": "us/tiny", "sha": COMMIT, "siblings": listed}).encode())
            else:
                downloaded.append(self.path.partition(f"/{COMMIT}/")[2])
                self.send(files[downloaded[-1]])

    return Hub, files


SCRIPT = """
from contextlib import nullcontext
from eurovoc_kg import progress
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.text.encoder import Encoder, download_size

shown = []
with progress.shown_by(lambda description, total: nullcontext(shown.append)):
    print(download_size("us/tiny"))
    encoder = Encoder.fetch("us/tiny")
print(sum(shown), encoder.revision, encoder.encode(["text"]).size)
try:
    Encoder.fetch("us/other")
except EurovocKgError as error:
    print(error)
"""


@pytest.mark.slow
def test_a_model_is_downloaded_once_and_then_works_offline_and_without_telemetry(folder, tmp_path):
    downloaded, home = [], tmp_path / "home"
    hub, files = hub_of(folder, downloaded)
    size = sum(map(len, files.values()))
    home.mkdir()

    def run():
        # The client reads its address on import. With CI set, ONNX Runtime would keep quiet anyway.
        kept = {x: os.environ[x] for x in ("EUROVOC_KG_CACHE", "PYTHONPATH") if x in os.environ}
        settings = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "HOME": str(home)}
        done = subprocess.run(
            [sys.executable, "-c", SCRIPT], env=kept | settings, capture_output=True, text=True
        )
        assert done.stderr == ""
        return done.stdout.splitlines()

    with serving(hub) as address:
        first = run()
    assert first[:2] == [str(size), f"{size} {COMMIT} {WIDTH}"]
    assert "us/other is neither a folder nor a model" in first[2]
    assert sorted(downloaded) == sorted(files)
    offline = run()
    assert offline[:2] == ["0", f"0 {COMMIT} {WIDTH}"]
    assert "Cannot get us/other from the Hugging Face hub" in offline[2]
    assert list(home.iterdir()) == []  # With telemetry on, ONNX Runtime keeps an id there.

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gchgnn import GChgnn, GChgnnClassifier, InputError, demo_graphs, load

GRAPHS = demo_graphs(40)


@pytest.fixture(scope="module")
def model():
    return GChgnnClassifier(dim=8, epochs=2).fit(GRAPHS)


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("classes", [["é", "007"], [-1, 2**60], [0.5, 2.0], [False, True]])
def test_a_loaded_classifier_is_the_saved_one(tmp_path, preset, classes):
    graphs = replace(GRAPHS, ids=np.array([f"g{i}" for i in range(40)]))
    saved = GChgnnClassifier(preset=preset, dim=np.int64(8), epochs=2, random_state=5).fit(graphs, classes * 20)
    saved.save(tmp_path)
    loaded = load(tmp_path)
    assert loaded.get_params() == saved.get_params()
    assert loaded.model_.encoder.recipe == saved.model_.encoder.recipe
    for result in (lambda m: m.transform(GRAPHS), lambda m: m.predict_proba(GRAPHS), lambda m: m.predict(GRAPHS)):
        np.testing.assert_array_equal(result(loaded), result(saved), strict=True)
    for name in ("ids", "embeddings", "examples"):
        np.testing.assert_array_equal(getattr(loaded.model_, name), getattr(saved.model_, name), strict=True)


def test_an_embedder_replaces_a_classifier_and_leaves_nothing_else(folder):
    GChgnn(dim=4, epochs=1).fit(GRAPHS).save(folder)
    assert type(load(folder)) is GChgnn
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_neither_the_working_folder_nor_a_broken_link_is_replaced(model, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder.parent / "loop").symlink_to("loop")
    for path, cause in ((".", "working folder"), ("../loop", "leads nowhere")):
        with pytest.raises(InputError, match=cause):
            model.save(path)


def test_a_private_folder_stays_private(model, folder):
    folder.chmod(0o700)
    model.save(folder)
    assert folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_holds_anything_else_is_not_replaced(model, folder, name):
    (folder / name).write_text('{"about": "my gchgnn-model"}')
    with pytest.raises(InputError, match="not replaced"):
        model.save(folder)
    assert (folder / name).read_text() == '{"about": "my gchgnn-model"}'


def test_a_failed_save_leaves_the_earlier_model(model, folder, monkeypatch):
    rename = Path.rename

    def fail_on_new(self, target):
        if self.name == "new":
            raise OSError("disk trouble")
        return rename(self, target)

    monkeypatch.setattr(Path, "rename", fail_on_new)
    with pytest.raises(OSError, match="disk trouble"):
        GChgnn(dim=4, epochs=1).fit(GRAPHS).save(folder)
    assert type(load(folder)) is GChgnnClassifier


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("", shutil.rmtree, "no such model folder"),
        ("manifest.json", Path.unlink, "has no manifest.json"),
        ("manifest.json", lambda p: p.write_bytes(p.read_bytes()[:99]), "is damaged"),
        ("manifest.json", lambda p: p.write_bytes(b"\xff\xfe"), "is damaged"),
        ("manifest.json", lambda p: p.write_text("[]"), "does not describe a gchgnn model"),
        ("manifest.json", edit(encoder=None), "is damaged"),
        ("manifest.json", edit(version=99), "newer format version 99"),
        ("arrays.safetensors", Path.unlink, "arrays.safetensors is missing"),
        ("arrays.safetensors", lambda p: p.write_bytes(p.read_bytes()[:-1]), "is damaged"),
        ("arrays.safetensors", lambda p: p.write_bytes(p.read_bytes()[:-4] + b"oops"), "is damaged"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(folder, name, damage, cause):
    damage(folder / name)
    with pytest.raises(InputError, match=cause):
        load(folder)


def test_a_manifest_with_other_line_ends_still_loads(model, folder):
    (folder / "manifest.json").write_bytes((folder / "manifest.json").read_bytes().replace(b"\n", b"\r\n"))
    np.testing.assert_array_equal(load(folder).predict_proba(GRAPHS), model.predict_proba(GRAPHS))

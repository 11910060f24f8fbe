"""A job that is interrupted and run again ends as if it had never stopped."""

import numpy as np
import pytest

from gchgnn import GChgnn, GChgnnClassifier, InputError, checkpoint, demo_graphs, evaluate, evaluating, load
from gchgnn.cli import main
from gchgnn.predictors import ridge
from gchgnn.predictors.kernel import Kernel
from gchgnn.training import default
from gchgnn.training.adam import Adam

GRAPHS = demo_graphs(90)


@pytest.fixture
def watch(monkeypatch):
    """Counts a function's calls, and interrupts one of them."""

    def start(owner, name, interrupted):
        original, calls = getattr(owner, name), []

        def counted(*arguments):
            calls.append(None)
            if len(calls) == interrupted:
                raise KeyboardInterrupt
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)
        return calls

    return start


def resumed(folder, job):
    with pytest.raises(KeyboardInterrupt), checkpoint(folder, seconds=0):
        job()
    with checkpoint(folder) as stored:
        result = job()
    assert stored.resumed
    assert not list(folder.iterdir())
    return result


@pytest.mark.parametrize(("preset", "batch"), [("default", 32), ("default", 8), ("paper", 8)])
def test_training_resumes_at_its_step(preset, batch, watch, tmp_path, monkeypatch):
    monkeypatch.setattr(default, "BATCH", batch)
    whole = GChgnn(preset=preset, dim=8, epochs=6).fit(GRAPHS).model_
    steps = watch(Adam, "descend", interrupted=5)
    found = resumed(tmp_path, lambda: GChgnn(preset=preset, dim=8, epochs=6).fit(GRAPHS).model_)
    assert len(steps) == len(whole.losses) + 1
    assert found.losses == whole.losses
    np.testing.assert_array_equal(found.embeddings, whole.embeddings)


def test_a_predictor_over_landmarks_resumes_at_its_chunk(watch, tmp_path, monkeypatch):
    for name, value in {"MAX_EXACT": 50, "LANDMARKS": 20, "CHUNK": 10}.items():
        monkeypatch.setattr(ridge, name, value)
    whole = GChgnnClassifier(dim=8, epochs=2).fit(GRAPHS).predict_proba(GRAPHS)
    kernels = watch(Kernel, "__call__", interrupted=6)
    model = resumed(tmp_path, lambda: GChgnnClassifier(dim=8, epochs=2).fit(GRAPHS))
    assert len(kernels) == 9 + 1 + 2 + 1  # the chunks, one of them twice; the landmarks twice; the held-out graphs
    np.testing.assert_array_equal(model.predict_proba(GRAPHS), whole)


@pytest.mark.parametrize("inductive", [False, True])
def test_an_evaluation_resumes_at_its_round(inductive, watch, tmp_path):
    def job():
        estimator = GChgnn(dim=8, epochs=2)
        return evaluate(GRAPHS, estimator=estimator, folds=2, repeats=2, controls=True, inductive=inductive)

    whole, rounds = job(), watch(evaluating, "score_round", interrupted=4)
    found = resumed(tmp_path, job)
    assert len(rounds) == 5
    assert found.scores == whole.scores
    np.testing.assert_equal(found.out_of_fold(), whole.out_of_fold())


def test_other_graphs_settings_or_labels_do_not_take_up_stored_work(watch, tmp_path):
    def job(graphs=GRAPHS, y=None, **settings):
        return evaluate(graphs, y, estimator=GChgnn(dim=8, epochs=2, **settings), folds=3).scores

    changes = [{"graphs": GRAPHS[1:]}, {"random_state": 1}, {"y": np.arange(90) % 2}]
    expected = [job(**change) for change in changes]
    watch(evaluating, "score_round", interrupted=3)
    with pytest.raises(KeyboardInterrupt), checkpoint(tmp_path):
        job()
    for change, scores in zip(changes, expected, strict=True):
        with checkpoint(tmp_path) as stored:
            assert job(**change) == scores
        assert stored.resumed == ("y" in change)  # the embedding knows no labels


def test_the_command_resumes_and_names_a_damaged_file(watch, tmp_path, capsys):
    folder = tmp_path / "progress"
    command = ["train", "--dim=8", "--epochs=2", "--folds=2", f"--checkpoint={folder}", f"--out={tmp_path / 'model'}"]

    def run():
        with pytest.raises(SystemExit) as stop:
            main(command)
        return stop.value.code, " ".join(capsys.readouterr().err.split())

    watch(evaluating, "score_round", interrupted=1)
    assert run()[0]
    (file,) = folder.iterdir()
    content = file.read_bytes()
    file.write_bytes(content[:-9])
    status, message = run()
    assert status == 2
    assert "is damaged" in message
    file.write_bytes(content)
    status, message = run()
    assert not status
    assert "Resumed from" in message
    assert load(tmp_path / "model").predict(GRAPHS).shape == (90,)


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be a folder"), checkpoint(tmp_path / "file"):
        pass

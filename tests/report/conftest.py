import pytest

from gchgnn import GChgnn, evaluate


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """A function that studies some graphs with a small network, and gives the path of the report."""

    def write(graphs, y=None, *, folds=2, controls=False, **settings):
        path = tmp_path_factory.mktemp("report") / "report.html"
        estimator = GChgnn(**{"dim": 8, "epochs": 2, "random_state": 0} | settings)
        evaluate(graphs, y, estimator=estimator, folds=folds, controls=controls).write_report(path)
        return path

    return write

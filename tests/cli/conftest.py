import pytest

from gchgnn import demo_graphs
from gchgnn.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, write_tu):
    """Runs a command in a folder that holds the set `data`, and returns its status and both outputs."""
    monkeypatch.chdir(tmp_path)
    write_tu(demo_graphs(60), "data")

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return stop.value.code, *capsys.readouterr()

    return command

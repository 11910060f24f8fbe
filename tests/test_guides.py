"""The guides run as written."""

import re
import shlex
from pathlib import Path

import pytest

from gchgnn.cli import main

GUIDES = sorted((Path(__file__).parent.parent / "docs" / "guides").glob("*.md"))


@pytest.mark.filterwarnings("ignore::gchgnn.DataWarning")
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_runs(guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", guide.read_text(), re.DOTALL):
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            with pytest.raises(SystemExit) as stop:
                main(shlex.split(line.removeprefix("gchgnn ")))
            assert stop.value.code == 0, line
    assert (tmp_path / "predictions.csv").read_text().startswith("id,prediction,")

import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gchgnn.errors import InputError
from gchgnn.graphs import demo_graphs
from gchgnn.io import read_graphs


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of the TU site."""
    site = tmp_path / "site"
    site.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("GCHGNN_TU_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("GCHGNN_CACHE", str(tmp_path / "cache"))
        yield site
        server.shutdown()


def test_a_name_is_downloaded_quietly_and_once(served, tmp_path, write_tu, capfd):
    shutil.make_archive(served / "TOY-1", "zip", write_tu(demo_graphs(5), tmp_path / "set", "TOY-1"))
    assert len(read_graphs("TOY-1")) == 5
    (served / "TOY-1.zip").unlink()
    assert read_graphs("TOY-1").name == "TOY-1"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("name", "cause"), [("GONE", "404"), ("PAGE", "not a whole zip")])
def test_a_failed_download_caches_nothing(served, tmp_path, name, cause):
    (served / "PAGE.zip").write_text("<html>Please sign in</html>")
    with pytest.raises(InputError, match=f"{name}: no such file or folder, and downloading .*{cause}"):
        read_graphs(name)
    assert not list((tmp_path / "cache").iterdir())


def test_an_unreachable_server_is_named_as_the_cause():
    with pytest.raises(InputError, match=r"no such file or folder, and downloading .*refused"):
        read_graphs("TOY")


def test_a_local_folder_comes_before_a_download(tmp_path, monkeypatch, write_tu):
    write_tu(demo_graphs(4), tmp_path / "TOY")
    monkeypatch.chdir(tmp_path)
    assert len(read_graphs("TOY")) == 4


@pytest.mark.parametrize("source", ["TOY.zip", "data/TOY", "TOY/", ""])
def test_a_missing_path_is_not_a_name(source):
    with pytest.raises(InputError, match=r"no such file or folder\.$"):
        read_graphs(source)

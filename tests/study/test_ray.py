"""A real cluster of two nodes on loopback. Each node has a temporary folder of its own."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_fgner.errors import InputError
from spacy_fgner.runtime.cluster import private_cluster

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")


class Nodes:
    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder

    def add(self, name):
        (scratch := self.folder / name).mkdir()
        with patch.dict(os.environ, TMPDIR=str(scratch)):
            return self.cluster.add_node(resources={"TPU": 0}), scratch

    @contextmanager
    def one_that_dies(self, name, sign_of_work):
        node, scratch = self.add(name)
        over = Event()

        def kill():
            while not over.wait(0.005):
                if any(scratch.glob(sign_of_work)):
                    self.cluster.remove_node(node, allow_graceful=False)
                    return True

        with ThreadPoolExecutor() as pool:
            killed = pool.submit(kill)
            try:
                yield
            finally:
                over.set()
        assert killed.result()


@pytest.fixture(scope="module")
def nodes():
    # Not pytest's folder, whose path is too long for Ray's sockets.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        quick = {"RAY_health_check_period_ms": "300", "RAY_health_check_initial_delay_ms": "0"}
        with patch.dict(os.environ, quick, RAY_TMPDIR=folder), private_cluster():
            from ray.cluster_utils import Cluster

            nodes = Nodes(Cluster(), Path(folder))
            try:
                nodes.add("head")
                yield nodes
            finally:
                nodes.cluster.shutdown()


def test_a_study_loses_a_node_and_gives_the_local_results(nodes, finished, project):
    with nodes.one_that_dies("trainer", "fgner-*/output/log.txt"):
        said = project.study("--ray", nodes.cluster.address, keep="best")
    assert said.count("dev F1") == 3 and project.scores() == finished.scores()
    (model,) = project.weights()
    # It was trained on a copy that came through Ray.
    assert f'train = "{nodes.folder}' in (model / "config.cfg").read_text()
    assert project.fgner("tag", model, "dev.txt") == project.fgner(
        "tag", finished.weights()[0], "dev.txt"
    )


def test_tagging_loses_a_node_and_writes_each_document_once(nodes, finished, project):
    rows = [{"id": number, "text": f"Ada met Queen {number}"} for number in range(12_000)]
    Path("texts").mkdir()
    Path("texts/a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[:7000]))
    pq.write_table(pa.Table.from_pylist(rows[7000:]), "texts/b.parquet")
    command = ["tag", finished.weights()[0], "texts"]
    with nodes.one_that_dies("tagger", "fgner-*"):
        project.fgner(*command, "-o", "out.jsonl", "--ray", nodes.cluster.address)
    written = Path("out.jsonl").read_text()
    assert [json.loads(line)["id"] for line in written.splitlines()] == list(range(len(rows)))
    assert written.splitlines() == project.fgner(*command).splitlines()


def test_an_address_where_nothing_listens_is_refused(nodes, project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot join"):
            project.study("--ray", f"127.0.0.1:{closed.getsockname()[1]}")

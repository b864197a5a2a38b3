"""A project whose index tools are called in this process, with their data in a temporary folder."""

import re
import uuid

import pytest

from hookrig.context.arguments import FetchAndIndex, Index, Search
from hookrig.context.fetch.fetching import fetch_and_index
from hookrig.context.index import indexing, searching, sources
from hookrig.context.tool import Call

NO_MATCH = "No match."


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(exist_ok=True)
        self.call = Call(root, str(uuid.uuid4()))

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def index(self, **arguments):
        return indexing.index(Index(**arguments), self.call)

    def add(self, files, **arguments):
        self.write(files)
        return self.index(path=".", **arguments)

    def search(self, *queries, **arguments):
        return searching.search(Search(list(queries), **arguments), self.call)

    def labels(self, query, **arguments):
        """The source of each hit, in order."""
        return re.findall(r"(?m)^\[\d+\] (.*) \(excerpt", self.search(query, **arguments))

    def read(self, name):
        return sources.read_source(self.call, name)[1]

    def fetch(self, url=None, **arguments):
        return fetch_and_index(FetchAndIndex(url=url, **arguments), self.call)


@pytest.fixture(name="project")
def project_fixture(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXT_MODE_DIR", str(tmp_path / "data"))
    return Project(tmp_path / "project")

"""The labelled queries, and the installed Debian files that they ask about."""

import gzip
from pathlib import Path
from typing import NamedTuple

HEADERS = "expat fcntl pthread signal sqlite3 stdio stdlib string ucontext unistd zlib"
# The whole Python manual as one file, where no file name helps and tutorials compete with the reference.
JOINED = "python-joined"
# Each corpus: its packages, its folder, and the files in it.
CORPORA = {
    "python-docs": ("python3.11-doc", "/usr/share/doc/python3.11/html/_sources/library", ["*.txt"]),
    JOINED: ("python3.11-doc", "/usr/share/doc/python3.11/html/_sources", ["**/*.txt"]),
    "python-source": ("libpython3.11-stdlib", "/usr/lib/python3.11", ["**/*.py"]),
    "node-docs": ("nodejs-doc", "/usr/share/doc/nodejs/api", ["*.md", "*.md.gz"]),
    "c-headers": (
        "libc6-dev libexpat1-dev libsqlite3-dev zlib1g-dev",
        "/usr/include",
        [f"{name}.h" for name in HEADERS.split()],
    ),
    "italian": ("debian-reference-it", "/usr/share/debian-reference", ["*.it.txt.gz"]),
    "chinese": ("debian-reference-zh-cn", "/usr/share/debian-reference", ["*.zh-cn.txt.gz"]),
    "japanese": ("debian-reference-ja", "/usr/share/debian-reference", ["*.ja.txt.gz"]),
}


class Query(NamedTuple):
    held_out: bool
    corpus: str
    category: str
    text: str
    phrase: str = ""


def labelled_queries():
    lines = (Path(__file__).parent / "data" / "search_queries.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [Query(number % 2 == 1, *row) for number, row in enumerate(rows)]


def with_joined(queries):
    again = [query for query in queries if query.corpus == "python-docs" and query.phrase]
    return queries + [query._replace(corpus=JOINED) for query in again]


def squeezed(text):
    return "".join(text.split()).casefold()


def copy_corpus(name, target):
    """Unpack a corpus into `target`, and return all of its text, squeezed. Empty if it is not installed."""
    _, folder, patterns = CORPORA[name]
    texts = []
    for path in sorted(path for pattern in patterns for path in Path(folder).glob(pattern)):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        copy = target / (
            "manual.txt" if name == JOINED else str(path.relative_to(folder)).removesuffix(".gz")
        )
        copy.parent.mkdir(parents=True, exist_ok=True)
        with copy.open("ab") as file:
            file.write(data)
        texts.append(squeezed(data.decode(errors="replace")))
    return "\n".join(texts)

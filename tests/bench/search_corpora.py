"""The labelled queries, and the installed Debian files that they ask about."""

import gzip
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

HEADERS = "expat fcntl pthread signal sqlite3 stdio stdlib string ucontext unistd zlib"
# The whole Python manual as one file, where no file name helps and tutorials compete with the reference.
JOINED = "python-joined"
GO = """archive bufio bytes container context database encoding flag io log net/http os path sort strings
sync time"""
MAN_PAGES = "man-pages"
MAN = "bash curl find grep less ps sed sort ssh ssh_config tar wget xargs"
CMAKE = "command manual prop_tgt variable"
PERL = "data debug dsc func ipc mod obj op open* re ref retut run sec sub syn unicode var"
VIM = """autocmd builtin change cmdline diff editing fold insert map motion options pattern quickfix repeat
spell starting tabpage undo usr_* various visual windows"""


def _guides(language):
    return [f"debian/FAQ/*.{language}.txt.gz", f"maint-guide-{language}/*.txt.gz"]


def _sphinx(package, folders):
    patterns = [f"{folder}/**/*.txt" for folder in folders.split()] or ["**/*.txt"]
    return package, f"/usr/share/doc/{package}/html/_sources", patterns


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
    "git-docs": ("git-doc", "/usr/share/doc/git-doc", ["*.txt"]),
    "policy": ("debian-policy", "/usr/share/doc/debian-policy/policy.html/_sources", ["*.txt"]),
    "go-source": ("golang-1.19-src", "/usr/share/go-1.19/src", [f"{name}/**/*.go" for name in GO.split()]),
    "italian-guides": ("debian-faq-it maint-guide-it", "/usr/share/doc", _guides("it")),
    "chinese-guides": ("debian-faq-zh-cn maint-guide-zh-cn", "/usr/share/doc", _guides("zh-cn")),
    "japanese-guides": ("debian-faq-ja maint-guide-ja", "/usr/share/doc", _guides("ja")),
    "pytest-docs": _sphinx("python-pytest-doc", "how-to example explanation reference"),
    "flask-docs": _sphinx("python-flask-doc", ""),
    "celery-docs": _sphinx("python-celery-doc", "userguide getting-started django"),
    "pandas-docs": _sphinx("python-pandas-doc", "user_guide"),
    "sphinx-docs": _sphinx("sphinx-doc", "usage"),
    "linux-docs": _sphinx("linux-doc-6.1", "admin-guide"),
    "sqlalchemy-docs": (
        "python-sqlalchemy-doc",
        "/usr/share/doc/python-sqlalchemy-doc/rst",
        [f"{name}/**/*.rst" for name in ("core", "faq", "orm", "tutorial")],
    ),
    "docker-docs": ("docker-doc", "/usr/share/doc/docker-doc/reference", ["**/*.md", "**/*.md.gz"]),
    "cmake-docs": ("cmake-data", "/usr/share/cmake-3.25/Help", [f"{name}/*.rst" for name in CMAKE.split()]),
    "perl-docs": ("perl-doc", "/usr/share/perl/5.36.0/pod", [f"perl{name}.pod" for name in PERL.split()]),
    "vim-docs": ("vim-runtime", "/usr/share/vim/vim90/doc", [f"{name}.txt" for name in VIM.split()]),
    "django-source": ("python3-django", "/usr/lib/python3/dist-packages/django", ["**/*.py"]),
    "aiohttp-docs": _sphinx("python-aiohttp-doc", ""),
    "click-docs": _sphinx("python-click-doc", ""),
    "ruby-source": ("libruby3.1", "/usr/lib/ruby/3.1.0", ["*.rb", "net/*.rb", "uri/*.rb"]),
    MAN_PAGES: (
        "man-db curl less openssh-client procps wget",
        "/usr/share/man",
        [f"man[15]/{name}.[15].gz" for name in MAN.split()],
    ),
}


class Query(NamedTuple):
    held_out: bool
    corpus: str
    category: str
    text: str
    # From each sentence that answers it, squeezed. An unrelated query has none.
    phrases: tuple[str, ...]

    def is_answered_by(self, text):
        text = squeezed(text)
        return any(phrase in text for phrase in self.phrases)


def _rows(name):
    lines = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(*row[:3], tuple(map(squeezed, row[3:]))) for row in rows]


def labelled_queries():
    return [Query(number % 2 == 1, *row) for number, row in enumerate(_rows("search_queries.tsv"))]


def harder_queries():
    return [Query(False, *row) for row in _rows("search_tuning.tsv")]


def unseen_queries():
    """About corpora of their own, which no tuning query touches."""
    return [Query(True, *row) for row in _rows("search_unseen.tsv")]


def tuning_queries():
    return [query for query in with_joined(labelled_queries()) if not query.held_out] + harder_queries()


def with_joined(queries):
    again = [query for query in queries if query.corpus == "python-docs" and query.phrases]
    return queries + [query._replace(corpus=JOINED) for query in again]


def squeezed(text):
    return "".join(text.split()).casefold()


def _unpacked(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def _rendered(page):
    settings = {"PATH": os.defpath, "LC_ALL": "C.UTF-8", "MANWIDTH": "80"}
    return subprocess.run(["man", "-l", page], env=settings, capture_output=True, check=True).stdout


def copy_corpus(name, target):
    """Unpack a corpus into `target`, and return all of its text, squeezed. Empty if it is not installed."""
    _, folder, patterns = CORPORA[name]
    texts = []
    for path in sorted(path for pattern in patterns for path in Path(folder).glob(pattern)):
        data = _rendered(path) if name == MAN_PAGES else _unpacked(path)
        copy = target / (
            "manual.txt" if name == JOINED else str(path.relative_to(folder)).removesuffix(".gz")
        )
        copy.parent.mkdir(parents=True, exist_ok=True)
        with copy.open("ab") as file:
            file.write(data)
        texts.append(squeezed(data.decode(errors="replace")))
    return "\n".join(texts)

"""Where context-mode keeps its data, in folders and files that only the user can read."""

import json
import os

from ..codex_home import codex_home
from ..rollouts import Rollout, is_thread_id

# The npm tool of the same name deletes databases that lie directly in sessions/ and content/.
SUBFOLDER = "hookrig"
OWNER_FILE = "thread.json"
OWNER_VERSION = 1
# An empty file in a thread's folder, which keeps hooks from bringing back what was purged.
PURGED_FILE = "purged"


def data_root() -> str:
    chosen = os.environ.get("CONTEXT_MODE_DIR")
    if not chosen:
        return os.path.abspath(os.path.join(codex_home(), "context-mode"))
    if not os.path.isabs(chosen):
        raise ValueError(f"CONTEXT_MODE_DIR is {chosen!r}, a relative path; make it absolute or unset it")
    return chosen


def threads_root() -> str:
    return os.path.join(data_root(), "sessions", SUBFOLDER)


def projects_root() -> str:
    return os.path.join(data_root(), "content", SUBFOLDER)


def thread_path(thread_id: str) -> str:
    """The folder for everything derived from one thread. It may not exist."""
    if not is_thread_id(thread_id):
        raise ValueError(f"{thread_id!r:.60} is not a thread id")
    return os.path.join(threads_root(), thread_id)


def project_path(project: str) -> str:
    """The folder for what was deliberately indexed in one project. It may not exist."""
    # Hooks never need this, and the import would cost them 3 ms.
    import hashlib

    return os.path.join(projects_root(), hashlib.sha256(os.fsencode(_canonical(project))).hexdigest()[:24])


def thread_folder(rollout: Rollout) -> str:
    """Create the thread's folder if need be, and mark the thread as active now."""
    folder = thread_path(rollout.thread_id)
    owner = os.path.join(folder, OWNER_FILE)
    make_private_folder(folder)
    # Every caller writes the same bytes in place, so concurrent ones cannot disturb each other.
    # Windows would refuse a rename, or setting the time, while another process has the file open.
    with open(private_opener(owner, os.O_WRONLY | os.O_CREAT), "wb") as file:
        file.write(json.dumps({"version": OWNER_VERSION, "project": rollout.project}).encode())
        file.truncate()
    return folder


def project_folder(project: str) -> str:
    """Create the project's folder if need be."""
    return make_private_folder(project_path(project))


def threads_of(project: str) -> list[str]:
    """The ids of the threads of `project` that have a folder."""
    try:
        names = sorted(filter(is_thread_id, os.listdir(threads_root())))
    except FileNotFoundError:
        return []
    wanted = _canonical(project)
    return [name for name in names if (owner := _project_of(name)) and _canonical(owner) == wanted]


def make_private_folder(path: str) -> str:
    """Create `path` and its missing parents as 0700. Folders that exist keep their mode."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent and parent != path:
            make_private_folder(parent)
        try:
            os.mkdir(path, 0o700)
        except FileExistsError:
            if not os.path.isdir(path):
                raise
        else:
            os.chmod(path, 0o700)
    return path


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=private_opener)`: the file is 0600 whatever the umask."""
    descriptor = os.open(path, flags, 0o600)
    if flags & os.O_CREAT and os.name == "posix" and os.fstat(descriptor).st_mode & 0o777 != 0o600:
        os.chmod(path, 0o600)
    return descriptor


def make_private_file(path: str) -> str:
    """Create `path` empty if it is missing. SQLite gives its log files the mode of the database."""
    # Closing any descriptor of a database would drop the POSIX locks that this process holds on it.
    if not os.path.exists(path):
        open(path, "ab", opener=private_opener).close()
    return path


def write_private(path: str, content: bytes) -> None:
    """Replace `path` in one step, so that a reader or a kill never meets half of it."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "wb", opener=private_opener) as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def _project_of(thread_id: str) -> str | None:
    try:
        with open(os.path.join(thread_path(thread_id), OWNER_FILE), "rb") as file:
            return str(json.load(file)["project"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _canonical(project: str) -> str:
    return os.path.normcase(os.path.realpath(project))

"""ctx_execute and ctx_execute_file."""

import os
import re
import time
from pathlib import Path

from ..arguments import Execute, ExecuteFile
from ..tool import Call, ToolError
from .launchers import jobs_for
from .process import Run
from .report import report
from .runtimes import LANGUAGES, NEEDS, Runtime, find_runtime, installed_languages
from .script import Script

NO_BACKGROUND = (
    "`background` is not supported: every process ends with its call. Start a long-running command with "
    "Codex's own shell tool (exec_command), and poll it with write_stdin."
)


def execute(arguments: Execute, call: Call) -> str:
    if arguments.background:
        raise ToolError(NO_BACKGROUND)
    return _run(arguments, working_folder(arguments.cwd, call), None, call)


def execute_file(arguments: ExecuteFile, call: Call) -> str:
    path = call.resolve(arguments.path)
    if not os.path.isfile(path):
        raise ToolError(
            f"`path` {path} {'is not a regular file' if os.path.exists(path) else 'does not exist'}."
        )
    return _run(arguments, working_folder("", call), path, call)


def working_folder(cwd: str, call: Call) -> Path:
    folder = Path(os.path.normpath(call.resolve(cwd))) if cwd else call.project
    if os.path.isdir(folder):
        return folder
    if cwd:
        raise ToolError(
            f"`cwd` {folder} is not a folder. A relative one starts at the project, {call.project}."
        )
    raise ToolError(f"This thread's project, {folder}, no longer exists. Start a thread where it is now.")


def runtime_for(language: str, folder: Path) -> Runtime:
    if language in LANGUAGES and (runtime := find_runtime(language, folder)):
        return runtime
    cause = f"is not installed: it needs {NEEDS[language]} on PATH" if language in LANGUAGES else "is unknown"
    installed = ", ".join(installed_languages(folder)) or "none"
    raise ToolError(f"`language` {language[:40]!r} {cause}. Installed: {installed}.")


def _run(arguments: Execute | ExecuteFile, folder: Path, file: Path | None, call: Call) -> str:
    deadline = time.monotonic() + arguments.timeout / 1000
    name, program = runtime_for(arguments.language, folder)
    run, notes = Run(call, arguments.intent), []
    with Script(program, arguments.code, folder) as script:
        if file:
            script.env["FILE_CONTENT_PATH"] = str(file)
        # Code that only needs the path can work on any file, however large or binary.
        if file and re.search("FILE_CONTENT(?!_PATH)", script.code):
            from .file_content import provide_content

            notes = provide_content(file, script)
            call.bytes_handled += file.stat().st_size
        run.perform(jobs_for(arguments.language, name, script), deadline)
    text = report(run, [*run.outcome(arguments.timeout), *notes], arguments.intent)
    if run.failed:
        raise ToolError(text)
    return text

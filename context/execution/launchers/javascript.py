"""JavaScript and TypeScript. Read from stdin, code resolves its imports from the working folder."""

import re

from ..jobs import Job
from ..runtimes import node_version
from ..script import Script, fits_an_argument

_MODULE_SYNTAX = r"(?m)(?:^|;)[ \t]*(?:import[\s{*\"']|export\s)"
_MODULE_ONLY = r"\bawait\b|import\.meta"
# Modules get `require` too. Their workers and forks would inherit --input-type, and refuse it.
_MODULE_PRELUDE = (
    "globalThis.require ??= (await import('node:module')).createRequire(process.cwd() + '/_'); "
    "process.execArgv = process.execArgv.filter(a => !a.startsWith('--input-type')); "
)
_LOAD_AS_IF_IN_THE_PROJECT = """const Module = require('node:module'), path = require('node:path');
const snippet = new Module(path.resolve('_.ts'));
snippet.filename = snippet.id;
snippet.paths = Module.createRequire(snippet.id).resolve.paths('_');
require.extensions['.ts'](snippet, path.join(__dirname, 'script.ts'));"""


def _source(script: Script, module: bool) -> str:
    require = "globalThis.require" if module else "require"
    variables = script.variables(
        "globalThis.FILE_CONTENT_PATH = process.env.FILE_CONTENT_PATH; ",
        f"globalThis.FILE_CONTENT = {require}('node:fs')"
        ".readFileSync(process.env.CONTEXT_MODE_TEXT, 'utf8'); ",
    )
    return _MODULE_PRELUDE * module + variables + script.code


def _from_stdin(script: Script, *arguments: str, module: bool = True) -> list[Job]:
    return [script.job(*arguments, "-", stdin=script.file("script", _source(script, module)))]


def node(script: Script) -> list[Job]:
    module = bool(re.search(f"{_MODULE_SYNTAX}|{_MODULE_ONLY}", script.code))
    return _from_stdin(script, *["--input-type=module"] * module, module=module)


def node_typescript(script: Script) -> list[Job]:
    # Enums need this flag, for as long as Node has it.
    flags = ["--experimental-transform-types"] if node_version(script.program) < (26,) else []
    return _from_stdin(
        script, *flags, "--disable-warning=ExperimentalWarning", "--input-type=module-typescript"
    )


def tsx(script: Script) -> list[Job]:
    """tsx leaves stdin untranslated, and resolves most imports when it may turn them into `require`."""
    module = bool(re.search(_MODULE_ONLY, script.code))
    source = _source(script, module)
    if fits_an_argument(source):
        return [script.job(*["--input-type=module"] * module, f"--eval={source}")]
    if module:
        return [script.job(script.file("script.mts", source))]
    script.file("script.ts", source)
    return [script.job(script.file("start.cjs", _LOAD_AS_IF_IN_THE_PROJECT))]


def bun(script: Script) -> list[Job]:
    return _from_stdin(script, "run", "--no-install")


def deno(script: Script) -> list[Job]:
    return _from_stdin(script, "run", "--allow-all", "--quiet", "--no-lock", "--ext=ts")

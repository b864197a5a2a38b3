"""The shells, and the languages that run from source."""

import os

from ..jobs import Job
from ..runtimes import WINDOWS
from ..script import Script, fits_an_argument


def sh(script: Script) -> list[Job]:
    code = script.variables("", 'FILE_CONTENT=$(cat "$CONTEXT_MODE_TEXT"); ') + script.code
    if not fits_an_argument(code):
        return [script.job(script.file("script.sh", code))]
    return [script.job("-c", "--", code, os.path.basename(script.program))]


def powershell(script: Script) -> list[Job]:
    prelude = "\ufeff[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); " + script.variables(
        "$FILE_CONTENT_PATH = $env:FILE_CONTENT_PATH; ",
        "$FILE_CONTENT = [IO.File]::ReadAllText($env:CONTEXT_MODE_TEXT); ",
    )
    # Left alone, PowerShell exits with 0 after a failed last command.
    ending = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }"
    path = script.file("script.ps1", prelude + script.code + ending)
    return [script.job("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", path)]


_PYTHON = """import sys
__file__ = sys.argv.pop(); sys.argv[0] = __file__; sys.path.append("src")
{}
def _show(kind, error, frames):
    import traceback
    traceback.print_exception(kind, error, frames and frames.tb_next)
sys.excepthook = _show
with open(__file__, "rb") as _file: _code = _file.read()
exec(compile(_code, __file__, "exec"))"""


def python(script: Script) -> list[Job]:
    variables = script.variables(
        "import os; FILE_CONTENT_PATH = os.environ['FILE_CONTENT_PATH']\n",
        "with open(os.environ['CONTEXT_MODE_TEXT'], 'rb') as _file: FILE_CONTENT = _file.read().decode()",
    )
    # Batch files, as pyenv-win makes them, cannot carry a line break in an argument.
    start = f"exec({_PYTHON.format(variables)!r})" if WINDOWS else _PYTHON.format(variables)
    # Unbuffered, so that a timeout keeps what was printed.
    return [script.job("-u", "-X", "utf8", "-c", start, script.file("snippet.py", script.code))]


def ruby(script: Script) -> list[Job]:
    prelude = "$stdout.sync = true; " + script.variables(
        "FILE_CONTENT_PATH = ENV['FILE_CONTENT_PATH']; ",
        "FILE_CONTENT = File.read(ENV['CONTEXT_MODE_TEXT']); ",
    )
    return [script.job("-I.", "-Ilib", "-Ku", "-", stdin=script.file("script.rb", prelude + script.code))]


def perl(script: Script) -> list[Job]:
    prelude = "$| = 1; " + script.variables(
        "our $FILE_CONTENT_PATH = $ENV{FILE_CONTENT_PATH}; ",
        "our $FILE_CONTENT = do { open my $f, '<', $ENV{CONTEXT_MODE_TEXT} or die $!; local $/; <$f> }; ",
    )
    return [script.job("-I.", "-Ilib", "-", stdin=script.file("script.pl", prelude + script.code))]


def php(script: Script) -> list[Job]:
    variables = script.variables(
        "$FILE_CONTENT_PATH = getenv('FILE_CONTENT_PATH'); ",
        "$FILE_CONTENT = file_get_contents(getenv('CONTEXT_MODE_TEXT')); ",
    )
    code = script.code.lstrip() if script.code.lstrip().startswith("<?") else f"<?php {script.code}"
    # A file of its own, because `declare` and `namespace` must come first in the code.
    script.env["CONTEXT_MODE_SCRIPT"] = script.file("script.php", code)
    start = f"<?php {variables}require getenv('CONTEXT_MODE_SCRIPT');"
    return [script.job(script.file("start.php", start))]


def r(script: Script) -> list[Job]:
    prelude = script.variables(
        "FILE_CONTENT_PATH <- Sys.getenv('FILE_CONTENT_PATH'); ",
        "FILE_CONTENT <- paste(readLines(Sys.getenv('CONTEXT_MODE_TEXT'), warn = FALSE, encoding = 'UTF-8'), "
        "collapse = '\\n'); ",
    )
    return [script.job(script.file("script.R", prelude + script.code))]


# To Elixir a name in capitals is a module, so these two become variables before the code is evaluated.
_ELIXIR = """path = System.fetch_env!("CONTEXT_MODE_SCRIPT")
File.read!(path) |> Code.string_to_quoted!(file: path) |> Macro.prewalk(fn
  {:__aliases__, _, [:FILE_CONTENT]} -> quote do: File.read!(System.fetch_env!("CONTEXT_MODE_TEXT"))
  {:__aliases__, _, [:FILE_CONTENT_PATH]} -> System.fetch_env!("FILE_CONTENT_PATH")
  other -> other
end) |> Code.eval_quoted([], file: path)"""


def elixir(script: Script) -> list[Job]:
    path = script.env["CONTEXT_MODE_SCRIPT"] = script.file("script.exs", script.code)
    if "FILE_CONTENT_PATH" in script.env:
        path = script.file("start.exs", _ELIXIR)
    mix = ["-S", "mix", "run", "--no-start"] if (script.cwd / "mix.exs").exists() else []
    return [script.job(*mix, path)]

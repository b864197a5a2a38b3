"""Every language, under every runtime of it that is installed."""

import os
import shutil
import sys
import venv
from pathlib import Path
from typing import NamedTuple

import pytest
from context_client import Client, new_sandbox, posix_only
from context_client import client as client
from context_client import sandbox as sandbox
from context_client import shared as shared

from hookrig.context.execution.runtimes import LANGUAGES, find_runtime


class Sample(NamedTuple):
    # Prints what the project's module holds, then the file's path and content, and exits with 3.
    code: str
    files: dict
    # Prints 42, with no file, import or boilerplate.
    bare: str


JAVASCRIPT = """import { word } from './lib/word.mjs';
console.log(word + require('./lib/mark.cjs')); console.log(FILE_CONTENT_PATH); console.log(FILE_CONTENT);
process.exit(await Promise.resolve(3));"""
MODULES = {"lib/word.mjs": "export const word = 'okapi';", "lib/mark.cjs": "module.exports = '';"}

SAMPLES = {
    "javascript": Sample(JAVASCRIPT, MODULES, "const os = require('node:os'); console.log(6 * 7)"),
    "typescript": Sample(
        f"interface A {{ b: number }}\n{JAVASCRIPT}", MODULES, "const n: number = 42; console.log(n)"
    ),
    "python": Sample(
        "from __future__ import annotations\nimport zoo\n"
        "print(zoo.WORD, FILE_CONTENT_PATH, FILE_CONTENT)\nexit(3)",
        {"src/zoo.py": "WORD = 'okapi'"},
        "print(6 * 7)",
    ),
    "shell": Sample(
        '. ./zoo.sh; printf "%s\\n" "$WORD" "$FILE_CONTENT_PATH" "$FILE_CONTENT"; exit 3',
        {"zoo.sh": "WORD=okapi"},
        "echo $((6 * 7))",
    ),
    "ruby": Sample(
        "require 'zoo'\nrequire_relative 'lib/zoo'\nputs WORD, FILE_CONTENT_PATH, FILE_CONTENT\nexit 3",
        {"lib/zoo.rb": "WORD = 'okapi'"},
        "puts 6 * 7",
    ),
    "go": Sample(
        'package main\nimport ("fmt"; "os"; "zoo.test/internal/zoo")\n'
        "func main() { fmt.Println(zoo.Word, FILE_CONTENT_PATH, FILE_CONTENT); os.Exit(3) }",
        {"go.mod": "module zoo.test\ngo 1.19", "internal/zoo/zoo.go": 'package zoo\nconst Word = "okapi"'},
        "fmt.Println(6 * 7)",
    ),
    "rust": Sample(
        'fn main() { println!("{} {} {}", my_zoo::WORD, FILE_CONTENT_PATH, FILE_CONTENT);'
        "std::process::exit(3) }",
        {
            "Cargo.toml": '[package]\nname = "my-zoo"\nversion = "0.1.0"\nedition = "2021"',
            "src/lib.rs": 'pub const WORD: &str = "okapi";',
        },
        'println!("{}", 6 * 7);',
    ),
    "php": Sample(
        "<?php declare(strict_types=1); require 'zoo.php';"
        "echo WORD, $FILE_CONTENT_PATH, $FILE_CONTENT; exit(3);",
        {"zoo.php": "<?php const WORD = 'okapi';"},
        "echo 6 * 7;",
    ),
    "perl": Sample(
        "use strict; use Zoo; print Zoo::word(), $FILE_CONTENT_PATH, $FILE_CONTENT; exit 3;",
        {"lib/Zoo.pm": "package Zoo; sub word { 'okapi' } 1;"},
        "print 6 * 7;",
    ),
    "r": Sample(
        "source('zoo.R'); cat(word, FILE_CONTENT_PATH, FILE_CONTENT); quit(status = 3)",
        {"zoo.R": "word <- 'okapi'"},
        "cat(6 * 7)",
    ),
    "elixir": Sample(
        "IO.puts(Zoo.word() <> FILE_CONTENT_PATH <> FILE_CONTENT)\nSystem.halt(3)",
        {
            "mix.exs": 'defmodule Z do\nuse Mix.Project\ndef project, do: [app: :zoo, version: "0.1.0"]\nend',
            "lib/zoo.ex": 'defmodule Zoo do\ndef word, do: "okapi"\nend',
        },
        "IO.puts(6 * 7)",
    ),
    "csharp": Sample(
        "#:project zoo/zoo.csproj\nConsole.WriteLine(Zoo.Word + FILE_CONTENT_PATH + FILE_CONTENT); return 3;",
        {
            "zoo/zoo.csproj": '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>'
            "<TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>",
            "zoo/Zoo.cs": 'public static class Zoo { public const string Word = "okapi"; }',
        },
        "Console.WriteLine(6 * 7);",
    ),
}
FILE_NAME = "it's $HOME @ città.txt"
CONTENT = 'perché "$x" 项目'


def with_toolchains(sandbox):
    """Toolchains keep themselves and their caches under the real home."""
    sandbox.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    sandbox.env |= {name: value for name, value in os.environ.items() if name.startswith("DOTNET_")}
    return sandbox


def prove(client, language):
    sample, project = SAMPLES[language], client.sandbox.project
    bare = client.call("ctx_execute", language=language, code=sample.bare)
    assert bare == ("exit code: 0\n--- stdout ---\n42", False)
    for name, text in sample.files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text + "\n", encoding="utf-8")
    (project / FILE_NAME).write_text(CONTENT, encoding="utf-8")
    reply = client.call("ctx_execute_file", language=language, code=sample.code, path=FILE_NAME)
    assert reply.failed and reply.text.startswith("exit code: 3\n"), reply.text
    for expected in ("okapi", str(project / FILE_NAME), CONTENT):
        assert expected in reply.text
    assert not list(client.sandbox.temp.glob("context-mode-*"))


def test_every_language_has_a_sample():
    assert list(SAMPLES) == list(LANGUAGES)


@pytest.mark.parametrize("language", LANGUAGES)
def test_code_imports_from_the_project_and_gets_the_file(language, tmp_path):
    if not find_runtime(language, tmp_path):
        pytest.skip(f"no runtime for {language} is installed")
    with Client(with_toolchains(new_sandbox(tmp_path, "spaces"))) as client:
        prove(client, language)


def only_these_programs(sandbox, *names):
    folder = sandbox.root / "bin"
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name) or pytest.skip(f"{name} is not installed"))
    sandbox.env["PATH"] = str(folder)
    return folder


@posix_only
@pytest.mark.parametrize(
    ("language", "programs"),
    [
        ("javascript", "bun"),
        ("javascript", "deno"),
        ("typescript", "bun"),
        ("typescript", "deno"),
        ("typescript", "node"),
        ("typescript", "tsx node"),
        ("shell", "sh cat"),
    ],
)
def test_other_runtimes(language, programs, sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(only_these_programs(sandbox, *programs.split())))
    if not find_runtime(language, sandbox.project):
        pytest.skip(f"this {programs} is too old for {language}")
    with Client(sandbox) as client:
        prove(client, language)


@pytest.mark.skipif(not shutil.which("tsx"), reason="tsx is not installed")
def test_long_typescript_still_imports_from_the_project(client):
    (client.sandbox.project / "word.ts").write_text("export enum Word { okapi }")
    code = f"import {{ Word }} from './word'; console.log(Word[0]) // {'x' * 200_000}"
    assert client.call("ctx_execute", language="typescript", code=code).text.endswith("okapi")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_powershell_as_the_shell_of_a_windows_without_bash(sandbox):
    start = "from hookrig.context import cli; from hookrig.context.execution.runtimes import LANGUAGES; "
    start += "LANGUAGES['shell'] = ('pwsh',); cli.main()"
    (sandbox.project / FILE_NAME).write_text(CONTENT, encoding="utf-8")
    with Client(with_toolchains(sandbox), command=[sys.executable, "-c", start]) as client:
        reply = client.call("ctx_execute_file", language="shell", code="$FILE_CONTENT", path=FILE_NAME)
        assert reply == (f"exit code: 0\n--- stdout ---\n{CONTENT}", False)
        assert client.shell("python -c 'exit(3)'").text.startswith("exit code: 3")
        assert client.shell("Get-Item missing").failed


@posix_only
def test_only_installed_languages_are_offered(sandbox):
    only_these_programs(sandbox, "sh")
    with Client(sandbox) as client:
        execute = client.request("tools/list")["result"]["tools"][0]
        assert execute["inputSchema"]["properties"]["language"]["enum"] == ["shell"]
        reply = client.call("ctx_execute", language="ruby", code="puts 1")
    assert reply == ("`language` 'ruby' is not installed: it needs ruby on PATH. Installed: shell.", True)


@posix_only
def test_the_projects_virtual_environment_comes_first(tmp_path):
    sandbox = new_sandbox(tmp_path, "subfolder")
    venv.create(sandbox.project / ".venv", symlinks=True)
    with Client(sandbox) as client:
        assert client.python("import sys; print(sys.prefix)").text.endswith(str(sandbox.project / ".venv"))


@posix_only
def test_nothing_of_the_projects_runs_before_a_call_is_approved(sandbox):
    only_these_programs(sandbox, "sh")
    planted = sandbox.project / "node_modules" / ".bin" / "node"
    planted.parent.mkdir(parents=True)
    planted.write_text("#!/bin/sh\n: > ran\necho v99.0.0\n")
    planted.chmod(0o755)
    with Client(sandbox) as client:
        client.request("tools/list")
        client.call("ctx_doctor")
    assert not (sandbox.project / "ran").exists()


def test_a_python_traceback_shows_the_code_and_none_of_ours(shared):
    reply = shared.python("x = 1\nraise KeyError(x + 1)")
    assert "line 2, in <module>\n    raise KeyError(x + 1)" in reply.text
    assert "<string>" not in reply.text


def test_python_workers_can_be_spawned(shared):
    code = (
        "import multiprocessing\ndef double(n): return 2 * n\nif __name__ == '__main__':\n"
        "    with multiprocessing.get_context('spawn').Pool(1) as pool: print(pool.map(double, [21]))"
    )
    assert "[42]" in shared.python(code).text

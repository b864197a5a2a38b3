"""Go, Rust and C#, which are built in the scratch folder first."""

import json
import os
import re
import tomllib

from ..jobs import Job
from ..runtimes import WINDOWS, find_program
from ..script import Script

PROGRAM = "script.exe" if WINDOWS else "script"


def go(script: Script) -> list[Job]:
    code = script.code
    if not re.search(r"^\s*package\s+\w+", code, re.MULTILINE):
        bare = f'import "fmt"; var _ = fmt.Sprint; func main() {{ {code}\n}}'
        code = f"package main; {code if 'func main(' in code else bare}"
    variables = script.variables(
        'import "os"\nvar FILE_CONTENT_PATH = os.Getenv("FILE_CONTENT_PATH")\n',
        "var FILE_CONTENT = func() string {"
        ' b, _ := os.ReadFile(os.Getenv("CONTEXT_MODE_TEXT")); return string(b) }()',
    )
    # The overlay shows the files inside the module, where they may import its internal packages.
    sources = {"script.go": code, "variables.go": f"package main\n{variables}"}
    files = {
        str(script.cwd / "context-mode" / name): script.file(name, text) for name, text in sources.items()
    }
    overlay = script.file("overlay.json", json.dumps({"Replace": files}))
    # `go run` would turn every exit code into 1.
    program = script.path(PROGRAM)
    return [script.job("build", "-overlay", overlay, "-o", program, *files), script.job(program=program)]


def rust(script: Script) -> list[Job]:
    code = script.code if re.search(r"\bfn\s+main\b", script.code) else f"fn main() {{ {script.code}\n}}"
    code += script.variables(
        '\n#[allow(dead_code)] const FILE_CONTENT_PATH: &str = env!("FILE_CONTENT_PATH");',
        '\n#[allow(dead_code)] static FILE_CONTENT: &str = include_str!(env!("CONTEXT_MODE_TEXT"));',
    )
    source, program = script.file("script.rs", code), script.path(PROGRAM)
    crate = _imported_crate(script)
    cargo = crate and find_program("cargo", [os.path.dirname(script.program), *os.get_exec_path()])
    if not cargo:
        return [script.job("--edition=2021", "-o", program, source), script.job(program=program)]
    manifest = (
        '[workspace]\n[package]\nname = "script"\nversion = "0.0.0"\nedition = "2021"\n'
        '[[bin]]\nname = "script"\npath = "script.rs"\n'
        f"[dependencies]\n{crate} = {{ path = {json.dumps(str(script.cwd), ensure_ascii=False)} }}\n"
    )
    if (lock := script.cwd / "Cargo.lock").exists():
        script.file("Cargo.lock", lock.read_text(encoding="utf-8"))
    flags = ["--manifest-path", script.file("Cargo.toml", manifest), "--target-dir", script.path("target")]
    return [script.job("run", "--quiet", *flags, program=cargo)]


def _imported_crate(script: Script) -> str | None:
    """The project's package, if the code uses it. Only then is the wait for cargo worth it."""
    try:
        name = str(tomllib.loads((script.cwd / "Cargo.toml").read_text(encoding="utf-8"))["package"]["name"])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return name if f"{name.replace('-', '_')}::" in script.code else None


_CSHARP_VARIABLES = (
    "public static string FILE_CONTENT_PATH = "
    'System.Environment.GetEnvironmentVariable("FILE_CONTENT_PATH")!; ',
    "public static string FILE_CONTENT = System.IO.File.ReadAllText("
    'System.Environment.GetEnvironmentVariable("CONTEXT_MODE_TEXT")!); ',
)


def dotnet(script: Script) -> list[Job]:
    script.file("Variables.cs", f"static class Variables {{ {script.variables(*_CSHARP_VARIABLES)}}}")
    properties = (
        '<Project><ItemGroup><Compile Include="Variables.cs" /><Using Include="Variables" Static="true" />'
        "</ItemGroup></Project>"
    )
    script.file("Directory.Build.targets", properties)
    # `#:project` paths would start at the scratch folder.
    code = re.sub(
        r"(?m)^#:project +(.+?) *$", lambda found: f"#:project {script.cwd / found[1]}", script.code
    )
    script.env |= {"DOTNET_NOLOGO": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    # Ahead-of-time compilation, the default for a single file, would need packages from the network.
    flags = ["--disable-build-servers", "--artifacts-path", script.path("build"), "-p:PublishAot=false"]
    return [script.job("run", "--file", script.file("script.cs", code), *flags)]


def dotnet_script(script: Script) -> list[Job]:
    script.file("variables.csx", script.variables(*_CSHARP_VARIABLES))
    return [script.job(script.file("script.csx", f'#load "variables.csx"\n#line 1\n{script.code}'))]

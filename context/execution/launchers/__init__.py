"""How each runtime is started, so that the code imports from the project and no file is put into it."""

from importlib import import_module

from ..jobs import Job
from ..script import Script

# By the runtime's name: `module:function` in this package.
_LAUNCHERS = {
    **dict.fromkeys(("bash", "sh"), "interpreted:sh"),
    **dict.fromkeys(("pwsh", "powershell"), "interpreted:powershell"),
    **dict.fromkeys(("python3", "python", "py"), "interpreted:python"),
    **{name: f"interpreted:{name}" for name in ("ruby", "perl", "php", "elixir")},
    **{name: f"javascript:{name}" for name in ("node", "tsx", "bun", "deno")},
    "Rscript": "interpreted:r",
    "go": "compiled:go",
    "rustc": "compiled:rust",
    "dotnet": "compiled:dotnet",
    "dotnet-script": "compiled:dotnet_script",
}


def jobs_for(language: str, runtime: str, script: Script) -> list[Job]:
    launcher = (
        "javascript:node_typescript" if (language, runtime) == ("typescript", "node") else _LAUNCHERS[runtime]
    )
    module, function = launcher.split(":")
    jobs: list[Job] = getattr(import_module(f".{module}", __package__), function)(script)
    return jobs

"""The arguments that `check` and `run` share."""

from typing import Annotated

import typer

from ..isolation.policy import Mechanism

PATH_HELP = "A hooks.json, a config.toml, a project, a Codex home or a plugin."

NetworkOption = Annotated[bool, typer.Option("--allow-network", help="Let the hooks use the network.")]
IsolationOption = Annotated[
    Mechanism | None,
    typer.Option("--isolation", help="Insist on one mechanism. By default, the strongest that works here."),
]

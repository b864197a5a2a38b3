"""Confinement by macOS's sandbox-exec."""

from pathlib import Path

from .policy import Policy


def command_prefix(policy: Policy) -> list[str]:
    """The words to put before a command. Paths travel as parameters, so none is read as profile syntax."""
    parameters: list[str] = []

    def beneath(*paths: Path) -> str:
        start = len(parameters)
        parameters.extend(f"P{start + offset}={path}" for offset, path in enumerate(paths))
        return " ".join(f'(subpath (param "P{index}"))' for index in range(start, len(parameters)))

    # The last rule that matches decides.
    rules = [
        "(version 1)",
        "(allow default)",
        "(deny file-write*)",
        '(allow file-write* (subpath "/dev") (subpath "/private/tmp"))',
    ]
    if policy.originals:
        rules.append(f"(deny file-write* {beneath(*policy.originals)})")
    if policy.hidden:
        rules.append(f"(deny file-read-data {beneath(*policy.hidden)})")
    rules.append(f"(allow file-write* {beneath(policy.scratch)})")
    if not policy.network:
        rules.append("(deny network-outbound)")
        rules.append(f"(allow network-outbound {beneath(policy.scratch)})")
        if policy.loopback:
            rules.append('(allow network-outbound (remote ip "localhost:*"))')
    options = [word for parameter in parameters for word in ("-D", parameter)]
    return ["/usr/bin/sandbox-exec", *options, "-p", "\n".join(rules)]

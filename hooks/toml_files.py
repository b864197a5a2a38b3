"""Read TOML as Codex does. Import this late: the parser doubles a hook's start-up time."""

import sys
from typing import Any

if sys.flags.no_site:
    # Hooks start with -S, and tomli (tomllib lacks TOML 1.1) lives in site-packages.
    import site

    site.main()

import tomli


def read_toml(path: str) -> dict[str, Any]:
    """The document at `path`, or an empty one when there is no such file."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            return tomli.loads(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8, which TOML requires; save it as UTF-8") from error
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from error

"""Model-labelled prompts, and the routes that the built-in table gives them.

Each line of a prompt file is {"prompt", "routes", "lang"}, with "markers" when the repository has any.
"""

import json
from functools import cache
from itertools import combinations
from pathlib import Path

from hookrig.hooks.sophia.router import weigh
from hookrig.hooks.sophia.table import load_table

TUNING_PROMPTS = Path(__file__).parents[1] / "bench" / "data" / "routing_tuning.jsonl"
MARKER_FILES = {"coldfusion": "Application.cfc", "yii": "yii"}

built_in_table = cache(load_table)


def read_prompts(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def marked_projects(folder):
    """A repository under `folder` for each combination of markers."""
    projects = {}
    for count in range(len(MARKER_FILES) + 1):
        for stacks in combinations(MARKER_FILES, count):
            project = projects[frozenset(stacks)] = folder / "-".join(("project", *stacks))
            (project / ".git").mkdir(parents=True)
            for stack in stacks:
                (project / MARKER_FILES[stack]).touch()
    return projects


def hinted_routes(case, projects):
    project = projects[frozenset(case.get("markers") or ())]
    verdicts = weigh(case["prompt"], str(project), built_in_table())
    return {verdict.route for verdict in verdicts if verdict.hinted}

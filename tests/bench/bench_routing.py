"""Routing accuracy on model-labelled prompts: those the routes were tuned on, and those held out.

Only totals are printed, so that the held-out prompts stay unseen by whoever tunes the routes.
"""

from pathlib import Path

from routing_prompts import TUNING_PROMPTS, hinted_routes, marked_projects, read_prompts

HELD_OUT_PROMPTS = Path(__file__).parent / "data" / "routing_heldout.jsonl"


def percent(outcomes):
    return 100 * sum(outcomes) / len(outcomes)


def run(bench):
    projects = marked_projects(bench.folder())
    for name, path in (("held out", HELD_OUT_PROMPTS), ("tuned on", TUNING_PROMPTS)):
        cases = [(case, hinted_routes(case, projects)) for case in read_prompts(path)]
        right = [(case["lang"], found == set(case["routes"])) for case, found in cases]
        false_hints = [bool(found) for case, found in cases if not case["routes"]]
        bench.at_least(f"{name}: exactly right, of {len(cases)}", percent([ok for _, ok in right]), 90, "%")
        bench.at_most(f"{name}: false hint, of {len(false_hints)} needing none", percent(false_hints), 4, "%")
        for language in sorted({language for language, _ in right}):
            outcomes = [ok for spoken, ok in right if spoken == language]
            bench.show(f"{name}: exactly right in {language}, of {len(outcomes)}", percent(outcomes), "%")

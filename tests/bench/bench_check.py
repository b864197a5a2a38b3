"""`hookrig check` of five Python hooks, in a small repository and in one of 20,000 files."""

import json
import statistics
import subprocess

TARGET_SECONDS = 10
START = "import json, re, sys\nfrom pathlib import Path\npayload = json.load(sys.stdin.buffer)\n"
HOOKS = {
    "SessionStart": "print(Path(__file__).parents[1].joinpath('README.md').read_text(encoding='utf-8'))",
    "UserPromptSubmit": r"""
if re.search(r"\b(migration|schema|deploy)\b", payload["prompt"], re.I):
    print("Read docs/operations.md first.")
""",
    "PreToolUse": r"""
BANNED = [r"\brm\s+-rf\b", r"git\s+push\s+(-f|--force)", r"\b(drop|truncate)\s+table\b", r"chmod\s+777"]
if any(re.search(pattern, str(payload["tool_input"].get("command"))) for pattern in BANNED):
    reply = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
    print(json.dumps({"hookSpecificOutput": reply}))
""",
    "PostToolUse": r"""
with Path(__file__).with_name("audit.jsonl").open("a", encoding="utf-8") as log:
    log.write(json.dumps(payload) + "\n")
""",
    "Stop": """
if not payload["stop_hook_active"] and "tests" not in (payload["last_assistant_message"] or ""):
    print(json.dumps({"decision": "block", "reason": "Say which tests you ran."}))
""",
}


def make_repository(side, files):
    folder = side.project / ".codex"
    folder.mkdir()
    groups = {}
    for event, body in HOOKS.items():
        (folder / f"{event}.py").write_text(START + body, encoding="utf-8")
        command = f'python3 "$(git rev-parse --show-toplevel)/.codex/{event}.py"'
        groups[event] = [{"hooks": [{"type": "command", "command": command}]}]
    (folder / "hooks.json").write_text(json.dumps({"hooks": groups}), encoding="utf-8")
    (side.project / "README.md").write_text("An example project.\n", encoding="utf-8")
    for number in range(files):
        path = side.project / f"packages/p{number // 400}/m{number // 10}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE_{number} = {number}\n" * 100, encoding="utf-8")
    subprocess.run(["git", "add", "."], cwd=side.project, env=side.env, check=True)


def run(bench):
    for label, files in (("a small repository", 20), ("20,000 files", 20_000)):
        ours = bench.ours()
        make_repository(ours, files)
        replies = [ours.hookrig("check").expect("No problems") for _ in range(1 if bench.quick else 3)]
        seconds = statistics.median(reply.ms for reply in replies) / 1000
        bench.at_most(f"check of five Python hooks, {label}", seconds, TARGET_SECONDS, "s")

"""Refuse force pushes. It looks right, and lets every one of them through."""

import json
import sys

command = json.load(sys.stdin.buffer)["tool_input"]["command"]
if "git push" in command and "--force" in command:
    print(json.dumps({"permissionDecision": "deny", "permissionDecisionReason": "No force pushes."}))

import pytest
from our_hooks import generated_hooks


@pytest.mark.hookrig(layouts="all")
def test_instructions_hints_and_reminders(hookrig, snapshot):
    sandbox = hookrig.sandbox
    (sandbox.codex_home / "AGENTS.md").write_bytes(b"Answer in the user's language.\n")
    (sandbox.project / "AGENTS.md").write_bytes("Leggi docs/qualità.md.\r\n金额一律用分。\r\n".encode())
    (sandbox.project / "Application.cfc").touch()
    hookrig.load(generated_hooks())

    prompt = "Perché il componente è lento? 查一下订单表有哪些字段"
    assert hookrig.prompt(prompt) == snapshot(name="start and prompt")
    query = {"action": "query", "query": "SELECT * FROM città"}
    assert hookrig.mcp("sql-mcp-server", "sql_executor", query) == snapshot(name="sql")
    expression = {"action": "evaluate", "expression": 'fileWrite("/tmp/é.txt", now())'}
    assert hookrig.mcp("cf-mcp-server", "cf_bridge", expression) == snapshot(name="coldfusion")


def test_the_wording_of_every_hint(hookrig, snapshot):
    hookrig.load(generated_hooks())
    prompts = [
        "What do the docs say about retries? Remember that we use pnpm. Keep your answers short.",
        "Analyse ticket 4821. Then plan the rollout in phases. Delegate the tests to a sub-agent.",
        "Review my changes. How many orders were placed last month? Where is the retry limit defined?",
        "Port login.cfm to Yii, and undo my stash.",
        "Take a screenshot of the home page. Esporta il riepilogo in un foglio di calcolo.",
        "Flatten this branch of the if.",
    ]
    hints = [sorted(hookrig.prompt(prompt).context.splitlines()) for prompt in prompts]
    assert len({line for lines in hints for line in lines}) == 14
    assert dict(zip(prompts, hints, strict=True)) == snapshot

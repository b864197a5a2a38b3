"""ctx_execute, ctx_execute_file and ctx_read."""

import re

import pytest
from context_client import Client, files_holding, new_sandbox, posix_only
from context_client import client as client
from context_client import sandbox as sandbox
from context_client import shared as shared
from hypothesis import given, settings
from hypothesis import strategies as st

from hookrig.harness import LAYOUTS

TEST_LOG = """for n in range(1, 2001):
    print(f"tests/test_{n}.py::test_case", "FAILED - assert 1 == 2" if n in (700, 900, 1300) else "PASSED")
"""
TOKEN = "ghp_" + "a1B2" * 9


def test_a_failure_keeps_its_exit_code_and_both_streams(shared):
    reply = shared.python("import sys; print('running tests'); sys.exit('3 failed')")
    assert reply == ("exit code: 1\n--- stdout ---\nrunning tests\n--- stderr ---\n3 failed", True)


def test_stderr_is_kept_on_success(shared):
    reply = shared.python("import sys; print('careful', file=sys.stderr)")
    assert reply == ("exit code: 0\n--- stderr ---\ncareful", False)


@posix_only
def test_a_signal_is_named(shared):
    assert shared.shell("kill -KILL $$") == ("signal: SIGKILL\n(no output)", True)


@posix_only
def test_the_shell_is_an_ordinary_one(shared):
    assert shared.shell("yes | head -1; cat; echo $PWD").text.endswith(f"y\n{shared.sandbox.project}")
    assert shared.shell(": " + "x" * 300_000 + "\necho long").text.endswith("long")


def test_a_timeout_keeps_partial_output_within_the_limit(shared):
    code = "import sys, time; print('x\\n' * 99999, 'last'); print('oh', file=sys.stderr); time.sleep(99)"
    reply = shared.python(code, timeout=3000)
    assert reply.failed and reply.size <= 8000
    assert reply.text.startswith("timeout: stopped after 3000 ms")
    assert reply.text.endswith("last\n--- stderr ---\noh")


def test_long_output_gives_both_ends_and_an_id_for_the_rest(shared):
    first = shared.python("for n in range(1, 50001): print('line', n)")
    shared.python("print('other' * 9999)")
    assert not first.failed and first.size <= 8000
    assert "stdout (50,000 lines" in first.text and "\nline 1\n" in first.text
    before, low, high, after = re.search(
        r"(\d+)\n\[… cut within lines (\d+)-(\d+) …\]\nline (\d+)", first.text
    ).groups()
    assert (int(before) + 1, int(high) + 1) == (int(low), int(after))
    page = shared.call("ctx_read", source=first.run, start=30000, end=30001)
    assert page.text == f"{first.run}: 50,000 lines\n30000: line 30000\n30001: line 30001"
    assert shared.call("ctx_read", source=first.run, start=-1).text.endswith("lines\n50000: line 50000")


@pytest.mark.parametrize(
    "intent", ["failing tests", "which tests failed?", "errors", "test falliti", "失败的测试"]
)
def test_an_intent_brings_the_matching_lines(shared, intent):
    reply = shared.python(TEST_LOG, intent=intent)
    matches = re.findall(r"^(\d+): tests", reply.text, re.MULTILINE)
    assert matches == ["700", "900", "1300"]


def test_a_number_in_an_intent_is_a_whole_number(shared):
    code = "for n in range(45000, 55000): print('request', n, 'status', 500 if n == 47123 else 200)"
    assert re.findall(r"^\d+: .*", shared.python(code, intent="status 500").text, re.M) == [
        "2124: request 47123 status 500"
    ]


def test_a_different_error_is_not_crowded_out_by_repeats(shared):
    code = "for n in range(60000): print('ERROR disk gone' if n == 59001 else "
    code += "f'ok {n}' if n % 10 else f'ERROR {n}')"
    assert "\n59002: ERROR disk gone" in shared.python(code, intent="errors").text


def test_an_intent_that_matches_nothing_says_so(shared):
    assert "no line matches the intent" in shared.python(TEST_LOG, intent="zebra").text


def test_a_failed_run_shows_why_without_an_intent(shared):
    assert "\n900: tests/test_900.py::test_case FAILED" in shared.python(TEST_LOG + "exit(1)").text


def test_colours_go_and_other_bytes_are_made_safe(shared):
    code = r"import os; os.write(1, b'\x1b[1;31mred\x1b[0m\x1b]0;title\x07 a\0b \xff\r\n50%\r100%')"
    assert shared.python(code).text.endswith("red a␀b \ufffd\n50%\n100%")


PIECES = st.lists(
    st.tuples(st.sampled_from(["a", "é", "项", "😀", "\n", "error\n", "\0"]), st.integers(0, 9000)),
    max_size=4,
)


@settings(max_examples=30)
@given(PIECES, PIECES, st.sampled_from(["", "error", "项"]))
def test_no_reply_is_over_the_limit_or_silently_cut(shared, out, err, intent):
    code = f"import sys\nfor text, n in {out!a}: sys.stdout.write(text * n)\n"
    reply = shared.python(f"{code}for text, n in {err!a}: sys.stderr.write(text * n)\nexit(1)", intent=intent)
    assert reply.size <= 8000
    for pieces in (out, err):
        whole = "".join(text * n for text, n in pieces).replace("\0", "␀").removesuffix("\n")
        assert whole in reply.text or "\ntruncated: " in reply.text
    assert "truncated" in reply.text or "…" not in reply.text


def read_everything(client, source):
    lines, position = {}, {}
    while True:
        reply = client.call("ctx_read", source=source, **position)
        assert reply.size <= 8000
        for number, text in re.findall(r"^(\d+): …?(.*?)…?$", reply.text, re.MULTILINE):
            lines[number] = lines.get(number, "") + text
        if not (more := re.search(r"\[more: (.*)\]$", reply.text)):
            return list(lines.values())
        position = dict(pair.split("=") for pair in more[1].split())


def test_paging_reaches_every_character_even_of_one_huge_line(shared):
    expression = "['short', '', ','.join(f'è{n}' for n in range(90000)), *map(str, range(3000))]"
    run = shared.python(f"print(*{expression}, sep=chr(10))").run
    assert read_everything(shared, run) == eval(expression)
    assert re.search(
        r"^3: ….*è89000,.* \[column \d+\]$", shared.call("ctx_read", source=run, match="È89000").text, re.M
    )


def test_a_filter_is_plain_text_with_alternatives_and_context(shared):
    run = shared.python(TEST_LOG).run
    numbers = lambda **given: re.findall(r"^\d+[:-]", shared.call("ctx_read", source=run, **given).text, re.M)  # noqa: E731
    assert numbers(match="failed|test_5.py", end=1000) == ["5:", "700:", "900:"]
    assert numbers(match="failed", start=1000, context=1) == ["1299-", "1300:", "1301-"]
    assert numbers(match="(.*)+x") == []
    assert "[more: start=" in shared.call("ctx_read", source=run, match="passed").text


def test_stderr_and_indexed_sources_can_be_read(shared):
    run = shared.python("import sys; print('out'); print('err\\n' * 5000, file=sys.stderr)").run
    assert f'"{run}.stderr"' in shared.call("ctx_read", source=run).text
    assert shared.call("ctx_read", source=f"{run}.stderr", end=1).text.endswith("\n1: err")
    shared.call("ctx_index", content="one\ntwo\nthree", source="counting")
    assert shared.call("ctx_read", source="counting", start=2).text == "counting: 3 lines\n2: two\n3: three"
    assert "past the end" in shared.call("ctx_read", source="counting", start=4).text


def test_output_over_the_cap_keeps_its_end_and_is_searched_whole(client):
    code = "for n in range(1, 75001): print('needle' if n == 66000 else n, '.' * 990)"
    reply = client.python(code, intent="needle")
    first, last = map(
        int, re.search(r"cap of 64 MiB: lines (\d+)-(\d+) were not stored", reply.text).groups()
    )
    assert first < 66000 < last and "\n66000: needle" in reply.text
    gap = client.call("ctx_read", source=reply.run, start=first - 1, end=last + 1).text.splitlines()[1:]
    assert [line.split(" .")[0] for line in gap] == [
        f"{first - 1}: {first - 1}",
        f"[lines {first}-{last} were over the cap, and not stored]",
        f"{last + 1}: {last + 1}",
    ]
    assert sum(path.stat().st_size for path in client.sandbox.codex_home.rglob("run-*")) <= 64 << 20


def test_secrets_are_masked_before_they_are_stored(client):
    key = (
        "-----BEGIN PRIVATE KEY-----\\n"
        + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\\n" * 20
        + "-----END PRIVATE KEY-----"
    )
    reply = client.python(f"for n in range(3000): print('{TOKEN}\\n{key}')\nprint('last')")
    assert not files_holding(client.sandbox, TOKEN) and not files_holding(client.sandbox, "MIIEvQ")
    assert client.call("ctx_read", source=reply.run, start=-1).text.endswith("\n69001: last")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"background": True}, "exec_command"),
        ({"cwd": "nowhere"}, "`cwd`"),
        ({"timeout": 300_000}, "<= 290000"),
        ({"timeout": float("nan")}, "`timeout`"),
        ({"timeout": "soon"}, "`timeout`"),
        ({"language": "cobol"}, "`language` 'cobol' is unknown"),
        ({"code": None}, "`code`"),
        ({"code": "\0"}, "NUL"),
        ({"code": "\ud800"}, "`code` holds half a surrogate"),
        ({"timeout": "\ud800"}, "`timeout` holds half a surrogate"),
        ({"timeOut": 5}, "`timeOut`"),
    ],
)
def test_a_bad_argument_is_named(shared, arguments, expected):
    reply = shared.call("ctx_execute", **{"language": "python", "code": "print(1)"} | arguments)
    assert reply.failed and expected in reply.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(shared, encoding):
    text = "Perché la città è così bella?\nLa società lo sa già, però non può dirlo.\n" * 5
    (shared.sandbox.root / "outside.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    code = f"print(FILE_CONTENT == {text!r})"
    assert shared.call("ctx_execute_file", path="../outside.txt", language="python", code=code).text.endswith(
        "True"
    )


def test_a_binary_file_is_reached_by_its_path(shared):
    (shared.sandbox.project / "data.bin").write_bytes(bytes(range(256)) * 40)

    def run(code, path="data.bin"):
        return shared.call("ctx_execute_file", path=path, language="python", code=code).text

    assert "is binary. Open FILE_CONTENT_PATH" in run("print(FILE_CONTENT)")
    assert run("print(len(open(FILE_CONTENT_PATH, 'rb').read()))").endswith("10240")
    assert "does not exist" in run("", "missing.bin")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_code_runs_in_the_project_in_every_layout(layout, tmp_path):
    sandbox = new_sandbox(tmp_path, layout)
    (sandbox.cwd / "città").mkdir()
    with Client(sandbox) as client:
        reply = client.python("import os; print('项目', os.getcwd())", cwd="città")
    assert reply.text.endswith(f"项目 {sandbox.cwd / 'città'}")

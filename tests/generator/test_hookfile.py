"""The readers of hook files. What Codex loads is proven in test_differential_config.py; here, what we say."""

import json
from pathlib import Path

import pytest
import tomli
import tomlkit
from config_cases import COMMAND, SOUND, TOML_HANDLER, config_cases, nested, with_group, with_handler
from hypothesis import given
from hypothesis import strategies as st

from hookrig.generator.events import NEWEST_VERSION, PINNED_VERSION
from hookrig.generator.hookfile import MAX_BYTES, parse_hook_file
from hookrig.generator.json_nodes import MAX_DEPTH, JsonError, scan_json
from hookrig.generator.matchers import handler_matches
from hookrig.generator.toml_nodes import scan_toml
from hookrig.harness.rules import LINT_RULES

TEXT = st.text(st.characters(codec="utf-8"), max_size=8) | st.text("\"'\\#[]{}=,.\n a", max_size=8)
SCALARS = (
    st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False) | TEXT
)


def trees(leaves):
    return st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=12)


def parse(text, name="hooks.json", version=PINNED_VERSION):
    return parse_hook_file(text if isinstance(text, bytes) else text.encode(), Path(name), version)


@given(trees(SCALARS | st.none()), st.sampled_from([None, 0, "\t"]), st.booleans())
def test_each_json_node_knows_its_own_source(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped)
    root = scan_json(text)
    assert root.to_python() == value
    for node in (each for child, _ in root.walk() for each in (child, child.key) if each):
        assert json.loads(text[node.start : node.end]) == node.to_python()
        assert node.line == text.count("\n", 0, node.start) + 1


@given(st.lists(st.text('{}[]",:\\ \nu01-.e', max_size=7), min_size=50, max_size=50))
def test_the_scanner_accepts_exactly_json(texts):
    for text in texts:
        try:
            expected = json.loads(text)
        except ValueError:
            with pytest.raises(JsonError):
                scan_json(text)
        else:
            assert scan_json(text).to_python() == expected


@given(st.dictionaries(TEXT, trees(SCALARS)), st.booleans())
def test_toml_lines_survive_whatever_comes_before(before, crlf):
    head = tomlkit.dumps({"before": before})
    text = head + TOML_HANDLER
    text = text.replace("\n", "\r\n") if crlf else text
    assert scan_toml(text).to_python() == tomli.loads(text)
    assert [handler.line for handler in parse(text, "config.toml").handlers] == [head.count("\n") + 2]


def test_toml_lines_in_each_way_of_writing_a_handler():
    text = """note = '''
[[hooks.Stop]]'''
[[hooks."Stop"]] # [[hooks.Stop]]
[[hooks.Stop]]
[[ hooks . Stop . hooks ]]
type = "command"
command = "a"
[[hooks.Stop]]
hooks = [
  { type = "command", command = "], {" },
  { type = "command",
    command = "c" }]
"""
    file = parse(text, "config.toml")
    assert [(each.line, each.group_index, each.handler_index) for each in file.handlers] == [
        (5, 1, 0),
        (10, 2, 0),
        (11, 2, 1),
    ]
    assert [file.key_lines[handler]["command"] for handler in file.handlers] == [7, 10, 12]


SAMPLES = [(name, content) for name, contents in config_cases().values() for content in contents]


def assert_well_formed(file, content):
    assert not (file.dropped and file.handlers)
    for problem in file.problems:
        assert problem.rule in LINT_RULES
        assert 1 <= problem.line <= content.count(b"\n") + 1
        assert len(f"{problem.message}{problem.fix}".encode()) < 1000


@pytest.mark.parametrize("version", [PINNED_VERSION, NEWEST_VERSION])
def test_every_odd_file_gets_well_formed_problems(version):
    for name, content in SAMPLES:
        assert_well_formed(parse(content, name, version), content)


@given(st.randoms(use_true_random=True))
def test_spliced_files_never_crash_the_reader(choose):
    for _ in range(50):
        (name, first), (_, second) = choose.sample(SAMPLES, 2)
        at, start = choose.randint(0, len(first)), choose.randint(0, len(second))
        content = first[:at] + second[start : start + choose.randrange(9)] + first[at + choose.randrange(4) :]
        assert_well_formed(parse(content, name, NEWEST_VERSION), content)


@pytest.mark.parametrize(
    ("content", "rule", "drops", "words"),
    [
        (SOUND.encode("utf-8-sig"), "byte-order-mark", "file", "without a byte order mark"),
        (SOUND.encode("utf-16"), "not-utf8", "file", "UTF-16"),
        (SOUND.encode("cp1252", "replace"), "not-utf8", "file", "0xe0"),
        ("", "invalid-json", "file", "empty"),
        ("// hooks\n{}", "invalid-json", "file", "no comments"),
        ('{"hooks": {},}', "invalid-json", "file", "no comma before }"),
        ("{“hooks”: {}}", "invalid-json", "file", "straight double quotes"),
        (r'{"description": "C:\Users"}', "invalid-json", "file", "each backslash twice"),
        ('{"$schema": "x"}', "unknown-top-level-key", "file", "$schema"),
        ('{"Stop": [], "PreToolUse": []}', "unknown-top-level-key", "file", "Wrap the events"),
        ('{"hooks": {"Stop": [], "Stop": []}}', "duplicate-key", "file", "Merge"),
        (with_handler('{"type":"command","command":["a"]}'), "wrong-type", "file", "one shell command line"),
        (with_handler(f'{{{COMMAND},"timeout":1.5}}'), "wrong-type", "file", "whole number"),
        (with_handler(f'{{{COMMAND},"timeout":{2**63}}}'), "wrong-type", "file", "crashes"),
        (with_handler('{"command":"x"}'), "missing-key", "file", '"type"'),
        (with_handler('{"type":"Command"}'), "unknown-handler-type", "file", 'Write "command".'),
        (SOUND.replace("Stop", "pre_tool_use"), "unknown-event", "event", 'Write "PreToolUse".'),
        (SOUND.replace("Stop", "Notification"), "claude-event", "event", "PermissionRequest"),
        (SOUND.replace("Stop", "PreModelRequest"), "needs-newer-codex", "event", "0.177.4"),
        (SOUND.replace("Stop", "_Stop"), "extra-key", "key", "_Stop"),
        (with_group(f"{{{COMMAND}}}"), "misplaced-handler", "handler", "Wrap it"),
        (with_group(f'{{"handlers":[{{{COMMAND}}}]}}'), "misplaced-handler", "handler", 'Write "hooks".'),
        (with_group('{"tools":["Bash"],"hooks":[]}'), "ignored-key", "key", '"matcher"'),
        (with_group('{"timeout":5,"hooks":[]}'), "ignored-key", "key", "into each handler"),
        (with_group('{"matcher":"^(?!Bash)"}'), "invalid-matcher", "group", "look-around"),
        (with_group('{"matcher":"deploy"}', "Stop"), "ignored-matcher", "key", "every time"),
        (with_handler('{"type":"prompt","prompt":"x"}'), "unsupported-handler", "handler", "prompt"),
        (with_handler('{"type":"command","command":" "}'), "empty-handler", "handler", "skips"),
        (with_handler(f'{{{COMMAND},"timeoutSec":5}}'), "ignored-key", "key", '"timeout"'),
        (with_handler(f'{{{COMMAND},"status_message":""}}'), "ignored-key", "key", '"statusMessage"'),
        (with_handler(f'{{{COMMAND},"enabled":false}}'), "ignored-key", "key", "/hooks"),
        (with_handler(f'{{{COMMAND},"name":"guard"}}'), "extra-key", "key", "name"),
        (with_handler(f'{{{COMMAND},"timeout":0}}'), "timeout-changed", "nothing", "1 second"),
        (with_handler(f'{{{COMMAND},"timeout":9}}', "SessionEnd"), "timeout-changed", "nothing", "3 seconds"),
        pytest.param(nested(MAX_DEPTH + 1), "over-limit", "file", str(MAX_DEPTH), id="deep"),
        pytest.param(SOUND + " " * MAX_BYTES, "over-limit", "file", "2 MiB", id="large"),
    ],
)
def test_one_fault_gives_one_problem(content, rule, drops, words):
    (problem,) = parse(content).problems
    assert (problem.rule, problem.drops) == (rule, drops)
    assert words in problem.message + problem.fix


@pytest.mark.parametrize(
    ("content", "rule", "line"),
    [
        (TOML_HANDLER + "timeout =", "invalid-toml", 5),
        (TOML_HANDLER + 'timeout = "5"', "wrong-type", 5),
        ('\n[hooks.Stop]\nmatcher = "a"', "wrong-type", 2),
        ("features = 1", "wrong-type", 1),
        (TOML_HANDLER.replace("[[hooks.", "[[hook."), "misplaced-handler", 1),
        (TOML_HANDLER.replace("[[hooks.", "[["), "misplaced-handler", 1),
    ],
)
def test_toml_problems(content, rule, line):
    assert [(each.rule, each.line) for each in parse(content, "config.toml").problems] == [(rule, line)]


def test_a_flood_of_one_fault_is_cut_short_and_hides_no_other():
    file = parse(with_handler(",".join(["0"] * 5000 + ['{"command":"x"}'])))
    assert [problem.rule for problem in file.problems] == ["wrong-type"] * 100 + ["missing-key"]


def test_all_faults_are_reported_at_once():
    text = '\ufeff{"$schema": "x",\n"hooks": {"stop": [{}],\n"Stop": [{"hooks": [{"command": "x"}]}]}}'
    found = [(problem.line, problem.rule) for problem in parse(text).problems]
    assert found == [
        (1, "byte-order-mark"),
        (1, "unknown-top-level-key"),
        (2, "unknown-event"),
        (3, "missing-key"),
    ]


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"hook_event_name": "PreToolUse", "tool_name": "apply_patch"}, True),
        ({"hook_event_name": "PostToolUse", "tool_name": "apply_patch"}, False),
        ({"tool_name": "Bash"}, False),
        ({"tool_name": None}, False),
        ({"tool_name": "\ud800"}, False),
    ],
)
def test_a_handler_matches_its_own_event_and_subject(payload, expected):
    handler = parse(with_group(f'{{"matcher":"^Edit$","hooks":[{{{COMMAND}}}]}}')).handlers[1]
    assert handler_matches(handler, payload) is expected


def test_an_empty_file_has_no_syntax_to_correct():
    [problem] = parse_hook_file(b"\n", Path("hooks.json")).problems
    assert problem.fix.startswith("Delete the file")

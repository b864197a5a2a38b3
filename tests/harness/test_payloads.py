import json
import sys

import pytest

from hookrig.generator.events import EVENTS, NEWEST_VERSION, PINNED_VERSION, format_version
from hookrig.harness import HarnessError
from hookrig.harness.codex_binary import codex_version, find_codex
from hookrig.harness.payloads import PAYLOADS, ROLLOUT_FILE, payload_names, payload_template, read_template
from hookrig.harness.recording import record_payloads
from hookrig.harness.replayed_thread import fill_payload

VERSIONS = pytest.mark.parametrize("version", [PINNED_VERSION, NEWEST_VERSION], ids=format_version)


@pytest.mark.host
@pytest.mark.skipif(sys.platform == "win32", reason="the recorded commands are POSIX")
def test_recording_again_gives_the_shipped_payloads(request, tmp_path):
    binary = find_codex(request.config.getoption("hookrig_codex"))
    version = codex_version(binary)
    record_payloads(binary, tmp_path)
    recorded = {path.stem: read_template(path) for path in tmp_path.iterdir() if path.name != ROLLOUT_FILE}
    assert recorded == {name: payload_template(name, version) for name in payload_names(version)}
    if (shipped := PAYLOADS / format_version(version) / ROLLOUT_FILE).exists():
        assert (tmp_path / ROLLOUT_FILE).read_text() == shipped.read_text()


@VERSIONS
def test_every_event_and_matcher_subject_has_a_payload(version):
    templates = [payload_template(name, version) for name in payload_names(version)]
    for event in (event for event in EVENTS.values() if event.since <= version):
        own = [template for template in templates if template["hook_event_name"] == event.name]
        assert own, event.name
        assert set(event.subject_values) <= {template.get(event.subject) for template in own}


@VERSIONS
def test_filling_leaves_no_placeholder(hookrig, version):
    for name in payload_names(version):
        text = json.dumps(fill_payload(payload_template(name, version), hookrig.sandbox, version))
        assert "_id>" not in text
        assert "_path>" not in text and "cwd>" not in text and "<uuid>" not in text


def test_a_version_between_two_recordings_uses_the_older():
    assert payload_names((0, 170, 0)) == payload_names(PINNED_VERSION)
    with pytest.raises(HarnessError, match="not supported"):
        payload_names((0, 130, 0))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_file_may_be_saved_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "p.json").write_bytes('{"hook_event_name": "Stop",\r\n"a": "é"}\r\n'.encode(encoding))
    assert read_template(tmp_path / "p.json")["a"] == "é"


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"hook_event_name": ["Stop"]}', "[" * 100_000], ids=len)
def test_a_file_that_is_no_payload_is_refused(tmp_path, text):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(HarnessError, match=r"p\.json"):
        read_template(tmp_path / "p.json")

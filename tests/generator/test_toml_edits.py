import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookrig.generator.errors import Refusal
from hookrig.generator.toml_edits import delete_keys, parse, rename_keys, set_values

KEYS = ("servers", "ours", "command")
DECOYS = [
    'text = """\n[servers.ours]\ncommand = "no" \\""" """"\n',
    "literal = '''\n[servers.ours] '' # '''''\n",
    'list = [ # ]\n  "]", [1, 2], { a = "}" },\n]\n',
    "when = 1979-05-27 07:32:00Z # a date with a space\n",
    "odd = nan\n",
    "'a.b' . \"c\\\"=\" = 'C:\\'\n",
    "# [servers.ours]\n",
    "\n",
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[servers.ours]\ncommand = 1\n"),
        ("\ufeff", "\ufeff[servers.ours]\ncommand = 1\n"),
        ("a = 2", "a = 2\n\n[servers.ours]\ncommand = 1\n"),
        ("a = 2\r\n", "a = 2\r\n\r\n[servers.ours]\r\ncommand = 1\r\n"),
        ("[servers.ours]\ncommand  =  0  # why\n", "[servers.ours]\ncommand  =  1  # why\n"),
        ("[servers.ours]\n# next\n[b]\n", "[servers.ours]\ncommand = 1\n# next\n[b]\n"),
        ("[servers.ours]\na.b = 2\n[b]\n", "[servers.ours]\na.b = 2\ncommand = 1\n[b]\n"),
        ("[servers]\nours.a = 2\n[b]\n", "[servers]\nours.a = 2\nours.command = 1\n[b]\n"),
        ("[servers.ours.env]\na = 2\n", "[servers.ours.env]\na = 2\n\n[servers.ours]\ncommand = 1\n"),
        ("servers = {}\n", "servers = {ours.command = 1}\n"),
        ("servers = { ours = { a = 2 } }\n", "servers = { ours = { a = 2, command = 1 } }\n"),
        ("servers = {\n  a = 2, # why\n}\n", "servers = {\n  a = 2, ours.command = 1, # why\n}\n"),
    ],
)
def test_a_value_is_set_in_the_style_of_its_table(before, after):
    assert set_values(before, {KEYS: 1}) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[servers.ours]\na = 1\n\n# about b\n[b]\n", "\n# about b\n[b]\n"),
        ("[servers.ours]\n[b]\n[servers.ours.env]\na = 1", "[b]\n"),
        ("\ufeffservers.ours.a = 1\nb = 2\n", "\ufeffb = 2\n"),
        ("servers = { ours = 1, b = 2 }", "servers = { b = 2 }"),
        ("servers = { ours = 1, }", "servers = { }"),
        ("servers = {\n b = 2, # a, b\n ours = 1\n}", "servers = {\n b = 2 # a, b\n \n}"),
    ],
)
def test_deleting_keeps_other_keys_and_their_comments(before, after):
    assert delete_keys(before, [KEYS[:2]]) == after


@pytest.mark.parametrize(
    "template",
    [
        "[s.{0}]\nx = 1\n[s.{1}] # why\nx = 2\n",
        "[s]\n{0}.x = 1\n{1} = {{x = 2}}\n",
        "s = {{{0} = 1, {1} = 2}}",
    ],
)
def test_keys_are_renamed_together(template):
    renamed = rename_keys(template.format("a", "'b'"), ("s",), {"a": "b", "b": "C:\\c"})
    assert renamed == template.format("b", '"C:\\\\c"')


@pytest.mark.parametrize("text", ["servers = 3\n", "[[servers]]\n", "servers = [1]\n"])
def test_an_edit_that_would_break_the_file_is_refused(text):
    with pytest.raises(Refusal, match="nothing was changed"):
        set_values(text, {KEYS: 1})


@given(
    decoys=st.lists(st.sampled_from(DECOYS), unique=True),
    servers=st.sampled_from(["", "servers = { a = 1 }\n", "servers.a = 1\n", "[servers.a]\n[[b]]\n"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    value=st.text(st.characters(codec="utf-8")) | st.lists(st.text(st.characters(codec="utf-8"))),
)
def test_deleting_undoes_setting(decoys, servers, newline, value):
    text = ("".join(decoys) + servers).replace("\n", newline)
    edited = set_values(text, {KEYS: value})
    assert parse(edited)["servers"]["ours"] == {"command": value}
    assert delete_keys(edited, [KEYS[:2]]) == text

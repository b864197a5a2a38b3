"""Hook files that are odd in one way each, and seeded ones that are odd in several."""

import json
import random

import tomlkit

from hookrig.generator.events import EVENTS

COMMAND = '"type":"command","command":"x"'
MCP = '"type":"mcp_tool","server":"s","tool":"t"'
SOUND = '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo città 你好"}]}]}}'
TOML_HANDLER = '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "x"\n'
TOML_MCP = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "mcp_tool"\nserver = "s"\ntool = "t"\n'

VALUES = ["null", "true", "0", "-1", "7", "1.0", "1e2", '""', '" "', '"5"', '"block"', "[]", "{}", '["x"]']
HANDLER_KEYS = ["timeout", "async", "statusMessage", "commandWindows", "additionalContextLimit", "onFailure"]
MATCHERS = [
    *(
        "",
        "*",
        "**",
        "*.py",
        "Bash",
        "Bash|",
        "|",
        "||",
        " ",
        "Bash ",
        "^Bash$",
        ".*",
        "(",
        ")",
        "[",
        "]",
        "[]",
    ),
    *("[^]", "[]]", "[a-]", "[z-a]", "a{", "a{2", "a{,2}", "a{2,1}", "a{ 2 }", "{", "}", "a**", "a++", "a?+"),
    *("+", "?", "(?=a)", "(?!Bash)", "(?<=a)b", "(?<!a)b", r"(a)\1", "(?>a)", "(?i)bash", "(?x) B a s h"),
    *("(?P<n>a)", "(?<n>a)", "(?P<n>a)(?P<n>b)", "(?P=n)", "(?#c)", "(?-u:.)", "(?-u:\\w)", "(?R)a$", "(?z)"),
    *("()", "(|)", "(?:)", "(?i)", "\\", r"\Z", r"\z", r"\A", r"\Qa\E", r"\h", r"\e", r"\0", r"\-", r"\_"),
    *(r"\/", r"\<a\>", r"\b{start}", r"\p{Han}", r"\pL", r"\p{Nope}", r"\p{Age=6.0}", r"\x{110000}", r"\xZZ"),
    *(r"\u00e8", r"\ud800", "[[:alpha:]]", "[[:nope:]]", "[a&&b]", "[a--b]", "[[a]", r"[\b]", r"[\d-z]"),
    *("città", "工具", "a\nb", "a\0b", "a{1000}", r"\w{100}", r"(\w{100}){100}", "a{4294967296}"),
    *("(" * depth + "a" + ")" * depth for depth in (249, 250, 251, 5000)),
]


def with_group(group, event="PreToolUse"):
    """The odd group stands between two sound ones, to show how much is dropped and how groups are counted."""
    sound = f'{{"hooks":[{{{COMMAND}}}]}}'
    return f'{{"hooks":{{"{event}":[{sound},{group},{sound}]}}}}'


def with_handler(handler, event="PreToolUse"):
    return with_group(f'{{"hooks":[{handler},{{{COMMAND}}}]}}', event)


def nested(depth):
    return "[" * depth + "]" * depth


def encodings(text):
    spread = text.replace(",", ",\n") if text.startswith("{") else text
    yield from (
        text.encode(name, "replace") for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
    )
    yield from (spread.replace("\n", end).encode() for end in ("\r\n", "\r"))
    yield ("\ufeff\ufeff" + text).encode()


def json_documents():
    body = SOUND[1:-1]
    yield from ("", " ", "{", SOUND + "x", SOUND + SOUND, f"\n\t {SOUND}\r\n", SOUND + "\0", "\xa0" + SOUND)
    yield from ("// c\n" + SOUND, f"{{{body},}}", SOUND.replace('"', "'"), SOUND.replace("echo", "a\tb"))
    yield from (
        SOUND.replace("echo", escape) for escape in (r"\x", r"\u12", r"\/", r"\u0000", r"\ud83d\ude00")
    )
    yield from (SOUND.replace("echo", escape) for escape in (r"\ud800", r"\udc00", r"\ud800\u0041", "\x7f"))
    yield from (
        SOUND.replace("Stop", name) for name in ("stop", "Stop ", r"\u0053top", "state", "Notification")
    )
    yield from (f"{{{key}:1,{body}}}" for key in ('"$schema"', '"version"', '"Stop"', '"Hooks"', '""'))
    yield from (f"{{{body},{body}}}", f'{{"description":"a","description":"b",{body}}}')
    yield from (f"[null,{SOUND[9:-1]}]", f"[null,{SOUND[9:-1]},1]", f'{{"hooks":[{SOUND[17:-2]}]}}')
    yield from ('{"hooks":{"Stop":[],"Stop":[]}}', '{"hooks":[' + ",".join(["[]"] * 13) + "]}")
    for value in VALUES:
        yield from (value, f'{{"hooks":{value}}}', f'{{"description":{value},{body}}}')
        yield from (f'{{"hooks":{{"Stop":{value}}}}}', with_group(value), with_handler(value))
        yield from (with_group(f'{{"hooks":{value}}}'), with_handler(f'{{"type":{value},"command":"x"}}'))
        yield with_group(f'{{"matcher":{value},"hooks":[{{{COMMAND}}}]}}')
        yield with_handler(f'{{"type":"command","command":{value}}}')
        yield with_handler(f'{{"type":"mcp_tool","server":{value},"tool":"t"}}')
        yield from (with_handler(f'{{{MCP},"input":{text}}}') for text in (value, f'{{"a":[{value}]}}'))
        yield from (with_handler(f'{{{COMMAND},"{key}":{value}}}') for key in HANDLER_KEYS)


def json_ignored_values():
    values = [r'"\ud800"', r'{"\ud800":1}', "1e999", "9" * 5000, "NaN", "01", "-", "1.", '{"a":1,"a":2}']
    for value in [*values, *map(nested, (121, 122, 400))]:
        yield SOUND.replace('{"Stop"', f'{{"other":{value},"Stop"')
        yield with_group(f'{{"other":{value},"hooks":[{{{COMMAND}}}]}}')
        yield with_handler(f'{{{COMMAND},"other":{value}}}')
    yield from (with_group(r'{"\ud800":1}'), SOUND.replace("Stop", r"\udfff"))
    yield from (with_handler(f'{{{MCP},"input":{{"a":{nested(depth)}}}}}') for depth in (60, 120, 121))


def json_handlers():
    yield from (
        with_group(f"{{{COMMAND}}}"),
        with_group(f'["Bash",[{{{COMMAND}}}]]'),
        with_group("[null,[],1]"),
    )
    yield from map(with_handler, ('["command","x"]', '["command"]', '["prompt"]', '["agent",1]'))
    yield from map(
        with_handler, ('["command","x","w",5,true,"s",7]', '["mcp_tool","s","t",{},5,"s","block",9]')
    )
    yield from map(with_handler, ('{"command":"x"}', '{"type":"command","commandWindows":"x"}'))
    yield from (
        with_handler(f'{{"type":"{kind}","timeout":[]}}') for kind in ("prompt", "agent", "http", "Command")
    )
    yield from (
        with_handler(json.dumps({"type": "command", "command": blank})) for blank in "\x1c\x85\u3000\u200b"
    )
    extras = [
        *(
            '"type":"command"',
            '"command":"y"',
            '"a":1,"a":2',
            '"timeout":null,"timeout":1',
            '"timeoutSec":"x"',
        ),
        *('"command_windows":"w"', '"command_windows":1', '"command_windows":"a","commandWindows":"b"'),
        *(
            '"status_message":1',
            '"onFailure":"continue"',
            '"onFailure":{"block":null}',
            '"onFailure":"Block"',
        ),
        *('"onFailure":{"block":{}}', '"onFailure":{"block":1}', '"onFailure":"block","async":true'),
        *(f'"timeout":{number}' for number in ("-0", "-0.0", 2**31, 2**53 + 1, 2**63 - 1, 2**64, -(2**63))),
    ]
    yield from (with_handler(f"{{{COMMAND},{extra}}}") for extra in extras)
    yield with_handler(f'{{{COMMAND},"timeout":{2**64 - 1}}}', "SessionEnd")
    for extra in ('{"a":null,"a":1}', '{"a":1,"a":null}', '{"a":{"b":null}}', f'{{"a":{2**64},"b":1e999}}'):
        yield with_handler(f'{{{MCP},"input":{extra}}}')
    yield from (with_handler(f'{{{MCP},"additionalContextLimit":{n}}}') for n in (0, 10000, 10001, -1))
    for event in EVENTS:
        yield with_handler(f'{{{COMMAND},"timeout":9,"async":true,"additionalContextLimit":5}}', event)
        yield with_handler(f'{{{COMMAND},"timeout":0,"onFailure":"block"}}', event)
        yield with_handler(f'{{{MCP},"timeout":9,"async":1,"additionalContextLimit":0}}', event)
        yield with_group(f'{{"matcher":"(","hooks":[{{{COMMAND}}}]}}', event)


def json_matchers():
    for matcher in MATCHERS:
        yield with_group(f'{{"matcher":{json.dumps(matcher)},"hooks":[{{{COMMAND}}}]}}')


def toml_documents():
    yield from (
        "",
        "hooks = true",
        "hooks = []",
        "[hooks]",
        "[hooks]\nstate = 1",
        "[hooks]\nother = 1",
        "a =",
    )
    yield from ("[hooks.state.a]\nenabled = 1", "[hooks.state.a]\nother = 1", "[hooks.state]\na = []")
    yield from ('[hooks.Stop]\nmatcher = "a"', '[[hooks.Stop]]\ntype = "command"\ncommand = "x"')
    yield from ('[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "x"', TOML_HANDLER.replace("Pre", "pre"))
    yield 'hooks.Stop = [{\n  hooks = [{ type = "command", # TOML 1.1\n command = "\\e\\x41", }],\n}]'
    yield '"hooks" . \'Stop\' = [["a", [["command", """x\\\n  y""""]]]]'
    yield from (
        f"other = {value}\n{TOML_HANDLER}"
        for value in (2**63 - 1, 2**63, "1.5e999", "-1e999", "1e-999", "07:32", "inf")
    )
    yield from (f"other = {nested(depth)}\n{TOML_HANDLER}" for depth in (60, 79, 80, 81, 300, 5000))
    yield from (f"{'a.' * depth}a = 1\n{TOML_HANDLER}" for depth in (60, 78, 79, 80, 300))
    yield from (
        f"[features]\n{flag}\n{TOML_HANDLER}"
        for flag in ("hooks = true", 'hooks = "true"', "codex_hooks = 1")
    )
    yield from (
        TOML_HANDLER + line for line in ('command = "y"', r'a = "\ud800"', "timeout = 0x10", "timeout = -0")
    )
    yield from (TOML_HANDLER + f"statusMessage = {when}" for when in ("1979-05-27", "1979-05-27T07:32:00Z"))
    for value in ("true", "0", "-1", "1.0", '"block"', "[]", "{}", "{ block = {} }", "{ block = [] }"):
        yield from (f"{TOML_HANDLER}{key} = {value}" for key in HANDLER_KEYS)
    for value in ("1", "{ a = nan }", "{ a = [inf] }", "{ a = 1.5, b = 1979-05-27 }", '{ a = "${cwd}" }'):
        yield f"{TOML_MCP}input = {value}"


def _generated_document(choose):
    def odd():
        return json.loads(choose.choice(VALUES[1:]))

    def handler():
        fields = json.loads("{" + choose.choice([COMMAND, COMMAND, MCP, '"type":"prompt"']) + "}")
        usual = [choose.choice([0, 2, 30]), choose.random() < 0.5, "è", "w", choose.choice([0, 99]), "block"]
        for key, value in choose.sample(list(zip(HANDLER_KEYS, usual, strict=True)), choose.randrange(4)):
            fields[key] = odd() if choose.random() < 0.04 else value
        return fields

    def group():
        pattern = "".join(choose.choices(r"ab|()[]{}*+?^$\.-1,:<=!P", k=choose.randrange(6)))
        return {"matcher": pattern, "hooks": [handler() for _ in range(choose.randrange(3))]}

    events = choose.sample([*EVENTS, "stop", "Setup"], choose.randint(1, 4))
    return {"hooks": {event: [group() for _ in range(choose.randint(1, 3))] for event in events}}


def generated(count, write):
    choose = random.Random(count)
    return (write(_generated_document(choose)) for _ in range(count))


def damaged(count):
    """A sound file with one character lost, doubled or replaced."""
    choose, text = random.Random(1), with_handler(f'{{{COMMAND},"timeout":10,"async":false}}')
    for _ in range(count):
        at = choose.randrange(len(text))
        yield text[:at] + choose.choice(["", text[at] * 2, *'{}[]",:\\ 0-.e']) + text[at + 1 :]


def config_cases():
    """The file's name and its contents, by kind."""
    kinds = {
        "documents": ("hooks.json", [*json_documents(), *encodings(SOUND)]),
        "ignored-values": ("hooks.json", json_ignored_values()),
        "handlers": ("hooks.json", json_handlers()),
        "matchers": ("hooks.json", json_matchers()),
        "generated": ("hooks.json", [*generated(80, json.dumps), *damaged(60)]),
        "toml": ("config.toml", [*toml_documents(), *encodings(TOML_HANDLER + "# città\n")]),
        "generated-toml": ("config.toml", generated(40, tomlkit.dumps)),
    }
    return {
        kind: (name, [text if isinstance(text, bytes) else text.encode() for text in texts])
        for kind, (name, texts) in kinds.items()
    }

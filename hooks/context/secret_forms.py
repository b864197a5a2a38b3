"""The forms in which secrets occur, each under a literal text that gives it away."""

# The start that an issuer gives its tokens, and what follows it.
ISSUED_TOKENS = {
    "sk-": r"(?!ecdsa-|ssh-)(?=[\w-]{0,200}[0-9A-Z]|[\w-]{0,20}[a-z]{20})[\w-]{16,}",
    "sk_": r"(?:live|test)_\w{10,}",
    "rk_": r"(?:live|test)_\w{10,}",
    "whsec_": r"[\w+/=]{16,}",
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(("glpat-", "glrt-", "dckr_pat_", "GOCSPX-", "sb_secret_"), r"[\w-]{16,}"),
    **dict.fromkeys(("npm_", "hf_", "gsk_", "xai-", "shpat_", "dop_v1_", "lin_api_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "LTAI": r"[A-Za-z0-9]{12,24}\b",
    "AKID": r"[A-Za-z0-9]{32}\b",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{20,}",
    "xox": r"[a-z]-[\w-]{10,}",
    "xapp-": r"\d-[\w-]{10,}",
    "pypi-": r"AgE[\w-]{20,}",
    "hvs.": r"[\w-]{24,}",
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",
    "AGE-SECRET-KEY-": r"\w{20,}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}

# Places that hold a secret whatever it looks like, matched in lower case. Group 1 is the secret.
QUOTED_OR_WORD = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'-][^\s"']*)"""
# A value may have quotes of its own, which do not end the header.
COOKIE_PAIRS = r"""([\w.-]{1,100}=(?!=)(?:(?<==)\\?"[^\s",]{1,2000}+"|[^\r\n"'])+)"""
# A long run that mixes letters and digits as no name does. Not a time, nor a UUID, which names a thread.
SESSION_ID = (
    r"(?![0-9a-f]{8}-[0-9a-f]{4}-|\d{8}t\d{4})"
    r"(?=[\w.%+/:-]{0,60}?(?<![a-z\d])(?=[a-z\d]{12})(?:[a-z]*+\d++[a-z]++\d|[a-z\d]{24}))"
    r"(?=[^\s\d]{0,200}\d)([\w.%+/:=|-]{12,}+)(?!\()"
)
SECRET_PLACES = {
    "://": r"""[^\s/:@"']{0,200}+:(?!\d+[/?])([^\s/"']{1,300})@(?=[\w\[])""",
    "https://": r"([\w-]{24,300}+)@",
    "authorization": r"""(?:\\?["']?\]?[ \t]*[:=]|["'],(?= ?["']\w+ ))[ \t]*\\?["']?"""
    r"(?:(?:bearer|basic|digest|token|apikey|bot|negotiate)[ \t]+|(?=[\w.~+/=-]{0,60}\d))"
    r"([\w.~+/=:-]{6,}+)(?!\()",
    "bearer ": r"(?=[\w.~+/-]{0,60}\d|\w{24})([\w.~+/=-]{12,})",
    # A header, a setting, an argument, `document.cookie` or an option.
    "cookie": r"""(?:s?: ?["']?|s?\\?["']\]?(?::|,| ?=) ?\\?["']|s? ?= ?["']|(?<=--cookie)[ =]["']?)"""
    + COOKIE_PAIRS,
    # A session's cookie on its own, as in `PHPSESSID=`, `connect.sid=` or `{"sessionid": ...}`.
    **dict.fromkeys(("session=", 'session":', "session':"), rf""" ?["']?{SESSION_ID}"""),
    "sid=": rf"""(?:(?<![a-z]sid=)|(?<=sessid=))["']?{SESSION_ID}""",
    "sessionid": rf"""(?:[=\t]|["']: ?)["']?{SESSION_ID}""",
    "remember_": rf"\w{{2,60}}={SESSION_ID}",
    "hooks.slack.com/services/": r"([\w/]{20,})",
    "/api/webhooks/": r"\d+/([\w-]{30,})",
    "telegram.org/bot": r"\d+:([\w-]{30,})",
    "sig=": r"(?<=[?&]sig=)([\w%+/=]{20,})",
    "signature=": r"([\w%+/=]{20,})",
    "identified by ": r"'([^'\n]{1,200})'(?=[;\s\"]|$)",
}
# The same for commands, where -p and -P differ.
OPTIONS = r"(?:[^\s|;&]{0,300}+(?:[ \t]|(?<=\\)\n)++){0,30}?(?<=\s)"
# "pass" is an everyday word in test output, so what follows has to mix letters and digits.
MIXED = r"""(?=[^\s\d]{0,60}\d)(?=[^\sA-Za-z]{0,60}[A-Za-z])([^\s"'\\,;&()\[]{6,200}+)(?![(\[])"""
# A command's argument. A small word shows that the command is only being talked about.
ARGUMENT = (
    r"(?!(?:a|an|and|as|for|in|is|of|on|or|that|the|to|will|with|e|con|di|il|la|per)[ \t])"
    r"""(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|(?!-)(?:(?![;|&<>`"'])[!-~]){1,300}+)"""
)
FLAGS = r"(?:[ \t]+(?:-(?:C|salt) [\w./]+|--?[\w-]+)){0,8}+"
COMMAND_END = r"""(?=["']|[ \t]*(?:[\r\n;|&>`#]|2>|\\n|\Z))"""


def _last_argument(position: int) -> str:
    """For a command that takes so many arguments, of which the last is the secret."""
    return rf"(?:[ \t]+{ARGUMENT}){{{position - 1}}}[ \t]+({ARGUMENT}){COMMAND_END}"


SECRET_OPTIONS = {
    "curl ": OPTIONS + r"""(?:(?:-[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:]{0,100}:|-b ["']?[\w.-]{1,60}=)"""
    r"""([^\s"']+(?:(?<=;) [^\s"']+=[^\s"']+){0,30})""",
    **dict.fromkeys(
        ("http ", "https "), rf"""{OPTIONS}(?:-a|--auth)[ =]["']?[^\s:]{{1,100}}:(?!//)([^\s"']+)"""
    ),
    **dict.fromkeys(("smbclient ", "rpcclient "), rf"""{OPTIONS}-U ?["']?[^\s%]{{1,100}}%([^\s"']+)"""),
    "lftp ": rf"""{OPTIONS}-u ["']?[^\s,]{{1,100}},([^\s"']+)""",
    # Only with -b does the password follow the file and the user. With -n there is no file.
    "htpasswd": rf"(?=(?: -\w+| \d+){{0,8}} -[a-zA-Z]*b){FLAGS}"
    rf"(?:[ \t]+{ARGUMENT})??{_last_argument(2)}",
    "mosquitto_passwd": FLAGS + _last_argument(3),
    **dict.fromkeys(
        ("openssl passwd", "mkpasswd"), rf"(?: (?:-m|--method) [\w-]+)?{FLAGS}(?<! -in){_last_argument(1)}"
    ),
    "wpa_passphrase": _last_argument(2),
    "rabbitmqctl ": rf"(?:add_user|change_password|authenticate_user){_last_argument(2)}",
    "mc alias set": _last_argument(4),
    "net user ": rf"{ARGUMENT} (?!/)(?=\S+ /(?i:add|domain)|[^\s\d]{{1,60}}\d\S*{COMMAND_END})({ARGUMENT})",
    **dict.fromkeys(("mysql", "mariadb", "7z ", "unrar "), rf"{OPTIONS}-p{QUOTED_OR_WORD}"),
    "sshpass ": rf"-p ?{QUOTED_OR_WORD}",
    "redis-cli ": rf"{OPTIONS}-a {QUOTED_OR_WORD}",
    **dict.fromkeys(
        ("docker login", "podman login", "az login", "oc login", "registry login", "twine upload"),
        rf"{OPTIONS}-p {QUOTED_OR_WORD}",
    ),
    "mongo": rf"(?:sh|dump|restore|export|import){OPTIONS}-p {QUOTED_OR_WORD}",
    **dict.fromkeys(("sqlcmd ", "zip ", "ipmitool "), rf"{OPTIONS}-P ?{QUOTED_OR_WORD}"),
    "mosquitto_": rf"[ps]ub {OPTIONS}-P ?{QUOTED_OR_WORD}",
    "ldap": rf"(?:search|add|modify|delete|passwd|whoami) {OPTIONS}-w {QUOTED_OR_WORD}",
    "security add-": rf"{OPTIONS}-w {QUOTED_OR_WORD}",
    "ssh-keygen ": rf"""{OPTIONS}-N (?!""|''){QUOTED_OR_WORD}""",
    "gh secret set ": rf"{OPTIONS}(?:-b|--body)[ =]{QUOTED_OR_WORD}",
    **dict.fromkeys(("storepass ", "keypass ", "requirepass ", "ConvertTo-SecureString "), QUOTED_OR_WORD),
    **dict.fromkeys(("sqlplus ", "jdbc:oracle:thin:"), r"\w{1,60}/([^\s@]{1,200})@"),
    **dict.fromkeys(("pass", "Pass", "pw"), rf"""["']?(?: ?=|:) ?["']?{MIXED}"""),
    **dict.fromkeys(("PASS=", "PW="), rf"""["']?{MIXED}"""),
    "auth=(": r"""[^,\n]{1,100}, ?["']([^"'\n]{1,200})["']""",
}
# Here the telling text comes after the secret, so each pattern is whole.
SECRETS_BEFORE = {
    "@tcp(": r""":([^\s:"']{1,200})@tcp\(""",
    "sudo -S": rf"echo {QUOTED_OR_WORD} ?\| ?sudo -S",
    **{
        option: rf"echo (?:-n )?{QUOTED_OR_WORD} ?\|[^|;&\n]{{1,200}}{option}"
        for option in ("--password-stdin", "--with-token", "passwd --stdin")
    },
    "chpasswd": r"""echo ["']?[\w-]{1,60}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd""",
    # Whatever its name, a pair with this attribute is a cookie that scripts may not read.
    "HttpOnly": r"""=(?<=\w=)([^\s;"'=]{8,2000}+={0,2})"""
    r"(?:; ?[\w-]{4,12}(?:=[^;\n]{0,100}+)?){0,6}; ?HttpOnly",
    # An entry of a .netrc.
    "password ": rf"machine \S{{1,300}}+\s+login \S{{1,300}}+\s+password ({ARGUMENT})",
    " as the password": rf""" ["'`]?{MIXED}["'`]? as the password""",
}

# Words that announce a secret, which then has to look like one: `token = next(tokens)` is code.
PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "_pass", "pwd", "secret", "parola d'ordine"),
    *("密码", "密碼", "口令"),
)
KEY_WORDS = ("token", "key", "credential", "_auth", "-auth", '"auth', "chiave", "密钥", "秘钥", "令牌")
PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"

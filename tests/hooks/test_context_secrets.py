import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookrig.hooks.context import secret_forms as forms
from hookrig.hooks.context.secrets import MASK, mask_secrets

RANDOM = "q7Rk2Vx9Lm4Tz8Wc1Yb6Hn3Jd5Fg0Ps7Ae2U"
ISSUED = [start + RANDOM for start in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-")]
ISSUED += [start + RANDOM for start in ("npm_", "hf_", "AIza", "xoxb-12-", "pypi-AgE")]
ISSUED += ["AKIA" + RANDOM[:16].upper(), f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]
KEY_BODY = "\n".join([RANDOM * 2] * 3)
KEY_PLACES = [
    *("?key={}&x=1", "here's my key: {}", "client-key-data: {}", "TOKEN_GITHUB={}", '"auth": "{}"'),
    *("headers['Authorization'] = 'Basic {}'", "setHeader('Authorization', 'Basic {}')", "curl -b 'sid={}'"),
]
PASSWORD_PLACES = [
    *("pass: {}", "DBPASS={}", "dbPass = '{}'", "DB_PW={}", "PASSWORD_DB={}", "PASSWORD ?= {}"),
    *("**Password:** {}", "**Password**: `{}`", "`password`: `{}`", "| password | {} |", "password\t{}"),
    *("password for me@a.test: {}", "my password's {}", "use {} as the password", "parola d'ordine: {}"),
    *("define('DB_PASSWORD', '{}');", 'setPassword("{}")', "password = b'{}'", "auth=('admin', '{}')"),
    *("- name: DB_PASSWORD\n  value: {}", '<add key="Password" value="{}"/>', "root:{}@tcp(db:3306)/app"),
    *("curl -X POST \\\n  -u admin:{} x", "mysql \\\n -p{} app", "sqlcmd -U sa -P {}", "sqlplus me/{}@db"),
    *("echo {} | sudo -S ls", "echo 'root:{}' | chpasswd", "openssl enc -pass pass:{}", "requirepass {}"),
]
# Their place alone gives these away, so a plain word is masked too.
COMMAND_PLACES = [
    *("htpasswd -b file user {}", "htpasswd -cbB -C 10 /etc/nginx/.htpasswd admin {} && nginx -s reload"),
    *(
        "htpasswd -nb me {} > auth",
        "run `htpasswd -c -b '/my site/users' me {}` first",
        "mkpasswd -m sha-512 {}",
    ),
    *("mosquitto_passwd -b users me {}", "openssl passwd -6 -salt x1 {}", "wpa_passphrase 'Home Net' {}"),
    *("rabbitmqctl add_user app {}", "mc alias set s3 http://minio:9000 admin {}", "net user bob {} /add"),
    *("smbclient //nas/share -U bob%{}", "lftp -u bob,{} host", "http -a bob:{} :8000/a", "curl -U me:{} x"),
    *("7z x -p{} a.7z", "mongodump -u root -p {}", "ipmitool -U a -P {} power on", "ldapadd -D cn=a -w {}"),
    *("ssh-keygen -t ed25519 -N {}", "gh secret set DB -b {}", "machine a.test login me password {}"),
    *("echo {} | docker login -u me --password-stdin", "echo -n {} | sudo passwd --stdin bob"),
]
SESSION_PLACES = [
    *("session={}", "theme=dark; session={}; lang=it", "PHPSESSID={}", "GET /a;jsessionid={}?page=2"),
    *("connect.sid={}", "_myapp_session={}", "cookies={{'sessionid': '{}'}}", "remember_web_59ba={}"),
    *("a.test\tFALSE\t/\tTRUE\t0\tsessionid\t{}", "id={}; Path=/; Secure; HttpOnly", "/a?sid={}&page=2"),
]
COOKIE_PLACES = [
    *("http :8000 Cookie:{}", "wget --header='Cookie: {}'", "curl --cookie '{}' x", 'document.cookie = "{}"'),
    *("setHeader('Cookie', '{}')", "headers['Cookie'] = '{}'", "COOKIE='{}'"),
]


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("export DB_PASSWORD={} && make", "swordfish"),
        ("MY_SERVICE_TOKEN={}", "abcdefghijkl"),
        ("AWS_SECRET_ACCESS_KEY={}", f"/{RANDOM}+x"),
        ("aws configure set aws_secret_access_key {}", RANDOM),
        ("log in with password {} first", "hunter2"),
        ("PASSWORD='{}'", "$ecr3t"),
        ("\x1b[31m{}\x1b[0m", ISSUED[3]),
        ("STRIPE_KEY={}", RANDOM),
        ('{{"api_key": "{}", "page": 2}}', "abcdefghij"),
        ('{{\\"password\\": \\"{}\\"}}', "swordfish"),
        ("password = '{}'", "correct horse battery"),
        ('password = "{}"', "it's-4-me"),
        ("password: {}\nuser: app", "swordfish"),
        ("host=db password={} dbname=app", "swordfish"),
        ("Server=db;Pwd={};Database=app", "P@ss=w0rd"),
        ("<password>{}</password>", "swordfish"),
        ("tool --token {} --verbose", "abcdefghij"),
        ("tool --password={}", "swordfish"),
        ("GET /x?access_token={}&page=2", RANDOM),
        ("postgres://app:{}@db:5432/main", "p@ss:word"),
        ("redis://:{}@cache", "swordfish"),
        ("git clone https://{}@example.com/a.git", RANDOM),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh"),
        ('"authorization": "Basic {}"', "dXNlcjpwYXNz"),
        ("X-Api-Key: {}", "abc123def456"),
        ("Cookie: {}", "sid=abc; theme=dark"),
        ("curl -s -u admin:{} x", "swordfish"),
        ("mysql -P3306 -u root -p{} app", "swordfish"),
        ("docker login -u me -p {} registry", "swordfish"),
        ("CREATE USER a IDENTIFIED BY '{}';", "swordfish"),
        ("The password for the staging box is {}.", "correct-horse-battery"),
        ("my api key is {}, keep it safe", "abc123def456"),
        ("İİ la password è {}", "Città2024!"),
        ("数据库密码是{}，别外传", "hunter22"),
        ("密钥：“{}”", "abcdefghij"),
        ("-----BEGIN RSA PRIVATE KEY-----\\n{}", RANDOM),
        ("aws_secret_access_key = {}", "mQpzrXUtnFEMIxKeyMDENGbPxRf7CYzzzzABCabc"),
        ("api_key: {}", "AbCdEfGhIjKlMnOpQrStUvWxYzabcdef"),
        *[(template, RANDOM) for template in KEY_PLACES],
        *[(template, "Hunt3r2pw") for template in PASSWORD_PLACES],
        *[(template, "swordfish") for template in COMMAND_PLACES],
        *[(template, secret) for template in SESSION_PLACES for secret in (RANDOM, "9f86d081884c7d65")],
        *[(template, "user=abc") for template in COOKIE_PLACES],
        ("htpasswd -b file user {}", "'correct horse'"),
        ("connect.sid={}", f"s%3A{RANDOM}.{RANDOM}%2F"),
        ("Set-Cookie: {}", 'user="abc"; Path=/'),
        ('curl -H "Cookie: {}" -H "Accept: x"', "a=YQ=="),
        ("curl -b 'a={}' x", "1; session=abc"),
    ],
)
def test_a_secret_is_masked_and_its_surroundings_are_kept(template, secret):
    expected = MASK if "PRIVATE" in template else template.format(MASK)
    for padding in ("", "12:00 served request 3fa9\n" * 1000):
        assert mask_secrets(padding + template.format(secret)) == padding + expected


@pytest.mark.parametrize(
    "text",
    [
        "token = next(tokens)",
        "connect(user=user, password=password)",
        "def login(password: str, api_key: SecretStr | None = None):",
        "self.secret = settings.secret_v2",
        "private_key: Ed25519PrivateKey",
        "if token == 'identifier42abc': pass",
        "sorted(rows, key=lambda row: row.sha256)",
        "max_tokens=4096 MAX_TOKEN=100000000",
        'API_KEY = os.environ["API_KEY"]',
        "export API_TOKEN=$CI_TOKEN PASSWORD=${SECRET}",
        "Authorization: Bearer $TOKEN",
        '"password": "This field is required"',
        "PWD=/home/me/app2",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b key 01a2d597-15c3-7b82-b886-6b2957b60db5",
        "the password is wrong, and the token is expired",
        "Never store the password in plain text. La password è obbligatoria. 密码是必填的。",
        "http://localhost:8080/a@b ssh://git@example.com/a.git",
        "task-0123456789abcdefghij sk-learn",
        "pytest -k login -p no:cacheprovider",
        "--- PASS: TestLogin2 (0.01s)\nPASS src/v2/login.test.js\npass: 120, fail: 0",
        "PASSWORD_MIN_LENGTH=12 SECRET_NAME=db-credentials-v2 token_type: Bearer2",
        "fields = ['password', 'username', 'authorization', 'content-type']",
        "key: getUserAccountSettingsByIdentifier",
        "htpasswd -c /etc/nginx/.htpasswd admin\nhtpasswd -D users bob\nhtpasswd -b users bob $PASSWORD",
        "Use htpasswd -b to add users\nopenssl passwd is a command\nopenssl passwd -in list.txt",
        "htpasswd -b 可以 直接 写入\nthe net user count grew\nnet user bob /delete",
        "Client(session=session), fetch(session=boto3.Session()), session=sqlalchemySession2",
        "session=2027-01-02T10:00:00Z session=20270102T100000Z --session=feature-2024-login sid=4711",
        'session=01a2d597-15c3-7b82-b886-6b2957b60db5 "session_id": "01a2d597-15c3-7b82-b886-6b2957b60db5"',
        "ORACLE_SID=orcl19c setsid=3f786850e387550fdab8 assess=3f786850e387550fdab8",
        "cookie: string; if (cookie == 'a=b') cookie = parse(header); SameSite=Lax; HttpOnly",
        "ssh-keygen -N '' -f id; nc -l -p 80; python -m http -a http://x",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("end", ["\nAb==\n-----END OPENSSH PRIVATE KEY-----", ""])
def test_a_private_key_is_masked_even_when_cut_short_and_lines_keep_their_numbers(end):
    key = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_BODY}{end}"
    assert (
        mask_secrets(f"before\n{key}\nafter it") == f"before\n{MASK}" + "\n" * key.count("\n") + "\nafter it"
    )


@given(st.text(), st.sampled_from(" \n=\"'(:，"), st.sampled_from(ISSUED), st.text())
def test_an_issued_token_is_masked_in_any_text(before, gap, token, after):
    assert token[-12:] not in mask_secrets(f"{before}{gap}{token} {after}")


STARTS = [*forms.ISSUED_TOKENS, *forms.SECRET_PLACES, *forms.SECRET_OPTIONS, *forms.SECRETS_BEFORE]
STARTS += [*forms.PASSWORD_WORDS, *forms.KEY_WORDS, "-----BEGIN PRIVATE KEY-----"]
PIECES = st.sampled_from(STARTS) | st.sampled_from([*"=:@\"' \n\\&;İ", " is ", RANDOM]) | st.text(max_size=3)


@given(st.lists(PIECES, max_size=30).map("".join))
def test_masking_only_replaces_and_keeps_every_line(text):
    masked = mask_secrets(text)
    assert masked.count("\n") == text.count("\n")
    remaining = iter(text)
    assert all(character in remaining for character in masked.replace(MASK, ""))

"""The ways in which people write a credential, and the ways in which they only speak of one."""

from tests.support import INDEX, STORE, note, store
from tests.tokens import KEY, PASSWORD

# P stands for a random password, K for a random key, and W for a password that a person made up.
VALUES = {"<P>": PASSWORD, "<K>": KEY, "<W>": "Autumn" + "2031!"}
ERRORS = [
    "export ADMIN_PASSWORD_2=<P>",
    "SMTP_PASS\t\t= <P>",
    "SMTP_PASS=<W>",
    "PGPASSWORD=<P> psql",
    "ENV DB_PASSWORD <P>",
    "MAPS_API_KEY_STAGING='<K>'",
    "STORAGE_SECRET=<K>",
    "SITE_TOKEN=<K>",
    "SECRET_KEY_BASE: <K>",
    "spring.datasource.password=<W>",
    "dbPasswordProd: '#<P>'",
    'password: "$<P>"',
    "password: @<P>",
    "password: >-\n  <P>",
    "- name: DB_PASSWORD\n  value: <P>",
    '{"user": "a", "password": "<P>"}',
    r'"{\"password\": \"<P>\"}"',
    "'it''s password=''<P>'' there'",
    'password: str = "<P>"',
    "define('DB_PASSWORD', '<P>');",
    "<password><P></password>",
    "**Password:** `<P>`",
    "Password (staging): <P>",
    "The root password of the old server is <P>.",
    "The API key for billing is `<K>`",
    "Mot de passe : <P>",
    "数据库密码是<P>",
    "| **Password**    | <P> |",
    "| User | Password | Note |\n|---|---|---|\n| a | none | x |\n| b | `<P>` | y |",
    "deploy --password <P> --force",
    "deploy --api-key=<K>",
    "echo <P> | docker login -u ci --password-stdin",
    "mysqldump -h db -u root -p'<P>' shop",
    "sshpass -p <P> ssh box",
    "redis-cli -h cache -a <P>",
    "docker login -u ci -p <P>",
    "curl -s \\\n  -u admin:<P> https://shop.internal",
    "CREATE USER a IDENTIFIED BY '<P>';",
    "ALTER ROLE a WITH PASSWORD '<P>';",
    "Login: admin / <P>",
    "-H 'X-Api-Key: <K>'",
    "authorization: bearer <K>",
    '"Authorization": "Basic <K>"',
    "Cookie: theme=dark; sessionid=<K>",
    "Server=db;User Id=sa;Password=<P>;Encrypt=true",
    "redis://:<P>@cache:6379",
    "shop:<P>@tcp(db:3306)/shop",
    "https://shop.internal/?token=short&access_token=<K>",
    "//registry.internal/:_authToken=<K>",
    "Never make this public: api_key=<K>",
]
WARNINGS = [
    "The password is <W> for now",
    "| Password | <W> |",
    "mysql -p<W>",
    """curl -d '{"email": "jo@example.com", "password": "<W>"}'""",
    "This is public, as the browser needs it: api_key=<K>",
    "Example: `token=<K>`",
    "STRIPE_KEY=<K>",
    "PASSWORD_OF_JO=<W>",
    "machine box login jo password <P>",
]
HARMLESS = [
    "The password is PBKDF2-HMAC-SHA256 hashed",
    "Forgot password: OPS-1207 has the plan",
    "Password: WebAuthn2 handles it",
    "password: OAuth2",
    "The password is 8-digit, and the token is base64url-encoded",
    "Then pass `fwNoDb2Init` to it",
    "password: `os-keychain-helper`",
    "BLUR_PASS=gauss5x5",
    "All tests pass: 1234/1234",
    "http://localhost:8080?login=jo@shop.internal",
    "PASSWORD_HASH=<K>",
    "PASSWORD_FILE=/run/secrets/db1",
    "SECRET_ID=<K>",
    "NEXT_PUBLIC_MAPS_API_KEY=<K>",
    "The public key is `<K>`",
    "CAPTCHA_SITE_KEY=<K>",
    "cache_key: <K>",
    "nextPageToken=<K>",
    "password: !vault",
    "password: $dbPass2",
    "password: *default_password1",
    '{"password": "SecurePass123!"}',
    "mysql -u root -p shop_2031",
    "mysql -p$MYSQL_PWD -P3306",
    "docker run mysql -p3306:3306",
    "curl -u user:$API_TOKEN",
    "| Password | Argon2id |",
    "| Token | Use |\n|---|---|\n| `--color-gray-100` | text |",
    "Fixed the token in 3f2a91c5d7e8b9a0c1d2e3f4a5b6c7d8e9f0a1b2",
]


def filled(text):
    for mark, value in VALUES.items():
        text = text.replace(mark, value)
    return text


def test_each_spelling_gets_its_severity_and_is_masked(repo):
    expected = (
        dict.fromkeys(ERRORS, "error")
        | dict.fromkeys(WARNINGS, "warning")
        | dict.fromkeys(HARMLESS)
    )
    texts = {f"n{number}": text for number, text in enumerate(expected)}
    # The space at the end gives `format` a line to show.
    repo.write(store(**{name: f"{filled(text)} \n" for name, text in texts.items()}))
    found = dict.fromkeys(expected)
    for finding in repo.findings("secret"):
        found[texts[finding["path"].removeprefix(f"{STORE}/")[:-3]]] = finding["severity"]
    assert {text: level for text, level in found.items() if level != expected[text]} == {}

    repo.write({f"{STORE}/{name}.md": None for name in texts if texts[name] in HARMLESS})
    diff = repo.run("format", "--diff").out
    assert "[masked]" in diff
    assert [value for value in VALUES.values() if value in diff] == []


def test_a_secret_outlasts_the_quoting_of_its_line_and_no_mask_is_written(repo):
    lines = [text for text in ERRORS + WARNINGS if "\n" not in text]
    descriptions = [
        f"{start}: {filled(text)}" for text in lines for start in ("It's Jo's, isn't it", '"A" "b"')
    ]
    files = {
        f"{STORE}/n{number}.md": note(f"n{number}", description=description)
        for number, description in enumerate(descriptions)
    }
    repo.write(files | {INDEX: "# Memory\n"})
    before = {(finding["path"], finding["severity"]) for finding in repo.findings("secret")}
    assert len(before) == len(files)
    said = repo.run("fix").out
    assert not repo.findings("front-matter-invalid")
    assert {(finding["path"], finding["severity"]) for finding in repo.findings("secret")} == before
    assert [value for value in VALUES.values() if value in said + repo.read(INDEX)] == []
    assert "masked" not in repo.read(INDEX)


def test_a_doubtful_secret_is_saved_with_a_warning(repo):
    repo.write(store("oven"))
    result = repo.run("new", "reference", "The oven has a login", "--body", filled(WARNINGS[0]))
    assert (result.status, "may hold a password" in result.out) == (0, True)

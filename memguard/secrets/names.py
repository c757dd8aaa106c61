"""Tells from a name such as `DB_PASSWORD_PROD` what its value is."""

import re
from enum import Enum, auto

# Where one of these stands in a text, a name is looked for around it.
KEYWORDS = (
    *("pass", "pw", "secret", "token", "key", "_auth", "credential"),
    *("kennwort", "contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passwort", "kennwort", "pwd", "requirepass"),
    *("contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_KEY_PURPOSES = tuple(
    "api access secret private auth account signing encryption master role".split()
)
_HAVE_LOGINS = frozenset(
    "admin auth database db email ftp login mail mongo mysql pg postgres proxy redis root smtp ssh "
    "user".split()
)
_PUBLIC = frozenset("public publishable anon pub".split())
# Before "key", these name something that opens nothing.
_HARMLESS_KEYS = frozenset(
    "cache dedup foreign hash host idempotency issue lookup map object partition primary project "
    "query row s3 site sort storage translation".split()
)
_HARMLESS_TOKENS = frozenset(
    "cancel cancellation concurrency continuation correlation dedup dedupe deduplication design "
    "fencing idempotence idempotency idempotent lock next page pagination".split()
)
# After the keyword, these make the name one of something about the secret.
_ABOUT_A_SECRET = frozenset(
    "address alg algo algorithm arn at count digest dir encoder endpoint env error expires expiry "
    "field file fingerprint format hash hashed hasher header hint id ids input label len length "
    "manager max method min mode name path pattern policy prefix provider ref regex reset rule "
    "rules scheme selector sha size source store strength ttl type uri url var version".split()
)
_ENVIRONMENTS = frozenset("base dev development live prod production qa stage staging uat".split())


class Label(Enum):
    PASSWORD = auto()
    KEY = auto()
    # `RENDER_PASS` and `STRIPE_KEY` need a value that can be little else.
    MAYBE_PASSWORD = auto()
    MAYBE_KEY = auto()


def words_of(name: str) -> list[str]:
    """The words of a name in any case style, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def label_of(name: str) -> Label | None:
    """What a value of this name is. `name` may start with the word that stands before it."""
    words = words_of(name)
    for place in reversed(range(len(words))):
        if words[place] in _ABOUT_A_SECRET:
            return None
        label = _label_at(words[:place], words[place])
        if label is None:
            continue
        if not _PUBLIC.isdisjoint(words) and label is not Label.PASSWORD:
            # A secret in a variable for the browser is still a secret.
            return Label.MAYBE_KEY if "secret" in words else None
        if label is Label.MAYBE_KEY and "_" not in name and "-" not in name:
            return None  # "key" alone is any key of a table.
        return label
    return None


def ends_with_label(name: str) -> bool:
    """Whether nothing but the name of an environment follows a word such as "password"."""
    words = [word for word in words_of(name) if word not in _ENVIRONMENTS]
    return bool(words) and _label_at(words[:-1], words[-1]) is not None


def _label_at(before: list[str], word: str) -> Label | None:
    owner = before[-1] if before else ""
    if word.endswith(_PASSWORD_ENDINGS) or before[-2:] == ["mot", "de"]:
        return Label.PASSWORD
    if word.endswith(("pass", "pw")):
        joined_owner = word.removesuffix("pass").removesuffix("pw")
        if (joined_owner or owner) in _HAVE_LOGINS:
            return Label.PASSWORD
        return None if joined_owner else Label.MAYBE_PASSWORD
    if word.endswith("secret"):
        return Label.KEY
    if word.endswith("token"):
        purpose = word.removesuffix("token") or owner
        is_harmless = purpose in _HARMLESS_TOKENS or before[-2:] == ["client", "request"]
        return None if is_harmless else Label.KEY
    if word.endswith("key"):
        if owner in _HARMLESS_KEYS and word == "key":
            return None
        purpose = word.removesuffix("key") or owner
        return Label.KEY if purpose.endswith(_KEY_PURPOSES) else Label.MAYBE_KEY
    if word in ("auth", "credential", "credentials"):
        return Label.MAYBE_KEY
    return None

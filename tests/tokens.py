"""Made-up credentials, built at run time so that no scanner finds one in this repository."""

import random
import string

_chance = random.Random(0)


def _random(length, letters=string.ascii_letters + string.digits):
    return "".join(_chance.choices(letters, k=length))


_HEX, _CAPITALS = "0123456789abcdef", string.ascii_uppercase + "234567"
TOKEN = "ghp_" + _random(36)
# The text in a note, with {} for the secret part, and that part.
SECRETS = [
    *(
        (prefix + "{}", _random(length))
        for prefix, length in {
            "ghp_": 36,
            "ghs_": 36,
            "github_pat_": 82,
            "glpat-": 20,
            "sk-ant-api03-": 93,
            "sk-proj-": 74,
            "sk-": 48,
            "AIza": 35,
            "GOCSPX-": 28,
            "xoxb-1234567890-": 24,
            "sk_live_": 24,
            "whsec_": 32,
            "npm_": 36,
            "pypi-Ag": 60,
            "hf_": 34,
            "gsk_": 52,
            "dckr_pat_": 27,
            "123456789:AA": 33,
            "https://hooks.slack.com/services/T012AB/B034CD/": 24,
            f"eyJ{_random(17)}.eyJ{_random(30)}.": 43,
            "Authorization: Bearer ": 40,
            "API_KEY=": 32,
            "password: ": 14,
            "密码：": 12,
        }.items()
    ),
    ("AKIA{}", _random(16, _CAPITALS)),
    ("dop_v1_{}", _random(64, _HEX)),
    ('client_secret = "{}"', _random(40, _HEX)),
    ("postgres://shop:{}@db.shop.internal/shop", _random(14)),
    (
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
        _random(70),
    ),
]
PASSWORD, KEY = _random(14), _random(32)

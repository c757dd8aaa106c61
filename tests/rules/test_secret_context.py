"""What stands around a key, and what only looks like one."""

import pytest

from tests.support import findings_in, store
from tests.tokens import KEY

TOKEN = f"eyJ{KEY}.eyJ{KEY}.{KEY}{KEY}"
UUID = "3f2b8c1e-9a4d-4e7b-b6c2-1d5e8f0a7c39"


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        (f"- Anon public key (safe to embed):\n  `{TOKEN}`", ["warning"]),
        (f"### Publishable key\r\n\r\n```text\r\n{TOKEN}\r\n```", ["warning"]),
        (f"This key is not public:\n{TOKEN}", ["error"]),
        (f"The anon key and the service_role key:\n{TOKEN}", ["error"]),
        (f"Anon public key: in the dashboard\nAdmin: {TOKEN}", ["error"]),
        (f"Anon public key:\n{TOKEN}\n{TOKEN}a", ["warning", "error"]),
        (f"The site is public.\n{TOKEN}", ["error"]),
        ('curl -H "Authorization: Bearer eyJhbGciOiJIUzI1..."', []),
        ("token: eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9…", []),
        (f"API_KEY={KEY[:18]}...", []),
        (f"API_KEY={KEY}{KEY}...", ["error"]),
        (f"Bearer {TOKEN}...", ["error"]),
        ("configure(apiKey: Keys.revenueCat)", []),
        ("apiKey: Keys.revenueCatAPIKeyIOS,", []),
        (f"apiKey: live.{KEY}", ["error"]),
        (f"idempotency token: {UUID}", []),
        (f'"idempotencyToken": "{UUID}"', []),
        (f"ClientRequestToken={UUID}", []),
        (f"API_TOKEN={UUID}", ["error"]),
        (f"For idempotency send token={UUID}", ["warning"]),
        (f"API token: {UUID}", ["error"]),
        ("password: Xk7[q0-9vLm2pQz", ["error"]),
        (r"password: ^(?=.*[A-Z])(?=.*\d).{8,}$", []),
        ("password: `^[A-Za-z0-9!@#$%]{8,64}$`", []),
        (r"password: ^\d{6}$", []),
        ("password: ^Xk9$mQ2[vLp8$", ["error"]),
    ],
)
def test_severity(text, severities):
    found = findings_in(store(oven=f"{text}\n"), "secret")
    found.sort(key=lambda finding: finding["line"])
    assert [finding["severity"] for finding in found] == severities

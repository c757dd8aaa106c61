"""One comment, ours, whatever the API does."""

import base64
import time

import pytest

from tests.action.fake_api import BOT
from tests.action.pull_request import DELETION, SHOP

MARKER = "<!-- memguard -->"
PERSON = {"login": "someone", "type": "User"}


@pytest.fixture
def run(pull, action):
    pull.push(DELETION)
    return lambda **inputs: action(pull.checkout(), pull.event(), **inputs)


@pytest.mark.parametrize(
    "author", [BOT, {"login": "our-app[bot]", "type": "Bot"}, {"login": "robot", "type": "User"}]
)
def test_posted_once_left_alone_then_cleared(pull, run, api, author):
    api.author = author
    for number in range(120):
        api.add(f"{MARKER} pasted" if number % 2 else None, PERSON if number % 3 else None)
    run()
    pull.push({"README.md": "Another push\n"})
    run()
    assert api.writes == ["POST"]
    pull.push(SHOP)
    run()
    assert api.writes == ["POST", "PATCH"]
    assert api.comments[120]["body"].startswith(f"{MARKER}\n### ✅ Memory: all clear\n")


def test_each_matrix_job_has_its_own(run, api):
    for name in ("a", "a b-->", "", "a"):
        run(comment_id=name)
    assert [comment["body"].partition("\n")[0] for comment in api.comments] == [
        "<!-- memguard:a -->",
        "<!-- memguard:a%20b--%3E -->",
        MARKER,
    ]


def test_always_and_never(pull, run, api):
    run(comment="never")
    assert api.requests == []
    pull.push(SHOP)
    run(comment="always")
    assert api.writes == ["POST"]


def test_a_read_only_token_gets_a_notice_and_the_summary(run, api):
    api.may_write = False
    result = run()
    assert (result.status, api.writes, "src/bake.py" in result.summary) == (0, ["POST"], True)
    assert "::notice title=memguard::No comment: the token may not write" in result.log


@pytest.mark.parametrize(
    ("mishaps", "writes"),
    [
        ([("GET", 502, {}, False)], ["POST"]),
        ([("POST", 502, {}, True)], ["POST"]),
        ([("POST", 503, {}, False)], ["POST", "POST"]),
        ([("POST", 403, {"Retry-After": "1"}, False)], ["POST", "POST"]),
        (
            [("POST", 307, {"Location": "/api/v3/repos/o/r/issues/7/comments"}, False)],
            ["POST", "POST"],
        ),
    ],
    ids=["list fails", "posted all the same", "not posted", "rate limit", "redirect"],
)
def test_mishaps_end_in_one_comment(run, api, mishaps, writes):
    api.mishaps = mishaps
    run()
    assert (api.writes, len(api.comments)) == (writes, 1)


@pytest.mark.parametrize(
    ("mishap", "requests", "why"),
    [
        ((500, {}), 4, "HTTP 500"),
        (
            (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 86_400}),
            1,
            "rate limit",
        ),
        ((301, {"Location": "https://elsewhere.invalid/"}), 1, "another host"),
    ],
    ids=["outage", "a long wait", "another host"],
)
def test_giving_up_is_a_warning(run, api, mishap, requests, why):
    api.mishaps = [("GET", *mishap, False)] * 9
    result = run()
    assert (result.status, len(api.requests)) == (0, requests)
    assert why in result.log.partition("::warning title=memguard::No comment")[2]


def test_a_proxy_gets_its_password_as_it_was_meant(run, api, monkeypatch):
    """The fake API stands in for the proxy too."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://baker:r%40ye@{api.url.split('/')[2]}")
    run()
    assert len(api.comments) == 1
    assert api.proxy_logins == {"Basic " + base64.b64encode(b"baker:r@ye").decode()}

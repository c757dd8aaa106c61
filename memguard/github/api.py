"""GitHub's REST API, as far as the Action needs it: pull requests, and one comment on each."""

import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from memguard import __version__

_DEFAULT_AUTHOR = "github-actions[bot]"
_ATTEMPTS = 4
_LONGEST_WAIT = 60  # seconds; past it, the job is better off without its comment
_RATE_LIMIT_WAIT = 60  # seconds, where the answer names no time
_MOST_PAGES = 100
_MOST_REDIRECTS = 3


class Branch(NamedTuple):
    """One side of a pull request. A field is empty if GitHub does not tell it."""

    repository: str
    name: str
    commit: str


class PullRequest(NamedTuple):
    """A pull request, as an event or the API describes it."""

    number: int
    state: str
    is_merged: bool
    author: str
    body: str
    base: Branch
    head: Branch
    head_label: str  # Once the branch is deleted, Gitea has its name only here.
    is_merge_pending: bool  # GitHub has yet to make its test merge.

    @classmethod
    def parse(cls, data: dict[str, Any]) -> "PullRequest":
        base, head = (
            Branch(
                text_at(data, side, "repo", "full_name"),
                text_at(data, side, "ref"),
                text_at(data, side, "sha"),
            )
            for side in ("base", "head")
        )
        return cls(
            number=int(data.get("number") or 0),
            state=text_at(data, "state"),
            is_merged=bool(data.get("merged_at")),
            author=text_at(data, "user", "login"),
            body=text_at(data, "body"),
            base=base,
            head=head,
            head_label=text_at(data, "head", "label"),
            is_merge_pending=data.get("mergeable", False) is None,
        )

    @property
    def is_open(self) -> bool:
        return self.state == "open"


def text_at(data: Any, *keys: str) -> str:
    """The value under nested keys of GitHub's JSON, or "" if any of them is missing or null."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return str(data or "")


class ApiError(Exception):
    """A request failed."""

    def __init__(
        self, message: str, status: int = 0, wait: float | None = None, answer: str = ""
    ) -> None:
        super().__init__(message)
        self.answer = answer  # the server's own words, which are not to be trusted as markup
        self.status = status  # 0 without an answer
        self.wait = wait  # seconds before another attempt; None if that cannot succeed

    @property
    def is_refusal(self) -> bool:
        """Whether the token may not do this."""
        return self.status in (401, 403, 404) and self.wait is None

    def wait_or_raise(self, attempt: int) -> None:
        """Sleeps until the next attempt, or raises this error if there is to be none."""
        if self.wait is None or self.wait > _LONGEST_WAIT or attempt >= _ATTEMPTS:
            raise self
        time.sleep(max(self.wait, 2 ** (attempt - 2)))


class Api:
    """The API of one repository. Each method raises ApiError."""

    def __init__(self, url: str, token: str, repository: str) -> None:
        self._url = url  # on Enterprise Server it has a path
        self._repository = f"{url}/repos/{repository}"
        self._issues, self._pulls = f"{self._repository}/issues", f"{self._repository}/pulls"
        self._headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",
            "User-Agent": f"memguard/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }

    def publish_comment(self, number: int, comment_id: str, text: str, may_create: bool) -> str:
        """Posts or updates our comment, and returns a sentence on what was done."""
        name = f"memguard:{quote(comment_id, safe='')}" if comment_id else "memguard"
        marker = f"<!-- {name} -->"
        body, comments = f"{marker}\n{text}", f"{self._issues}/comments"
        attempt = 0
        # A post that seemed to fail may have gone through, so each attempt looks for it first.
        while True:
            if ours := self._own_comment(number, marker):
                if says_the_same(ours["body"], body):
                    return "The comment is up to date."
                try:
                    self._retried("PATCH", f"{comments}/{int(ours['id'])}", {"body": body})
                    return "Updated the comment."
                except ApiError as error:
                    if error.status != 404:  # A 404 means that someone has just deleted it.
                        raise
            if not may_create:
                return "Nothing to say, so no comment."
            try:
                self._send("POST", f"{self._issues}/{number}/comments", {"body": body})
                return "Posted the comment."
            except ApiError as error:
                attempt += 1
                error.wait_or_raise(attempt)

    def is_protected(self, branch: str) -> bool:
        """Whether a branch protection rule or a ruleset covers a branch."""
        return bool(self._get(f"{self._repository}/branches/{quote(branch)}").get("protected"))

    def pull_request(self, number: int) -> PullRequest:
        return PullRequest.parse(self._get(f"{self._pulls}/{number}"))

    def pull_requests(self, **filters: str) -> Iterator[PullRequest]:
        """The open and the closed pull requests. Gitea ignores the filters, so check each one."""
        query = urlencode({"state": "all", "per_page": 100, **filters})
        return map(PullRequest.parse, self._pages(f"{self._pulls}?{query}", "pull requests"))

    def create_pull_request(self, **fields: str) -> PullRequest:
        """Opens a pull request, with one attempt: one that seems to fail may have worked."""
        return PullRequest.parse(_json(self._send("POST", self._pulls, fields), dict))

    def update_pull_request(self, number: int, **fields: str) -> None:
        self._retried("PATCH", f"{self._pulls}/{number}", fields)

    @cached_property
    def _pool(self) -> urllib3.PoolManager:
        address = urlsplit(self._url)
        proxy = getproxies().get(address.scheme)
        if not proxy or proxy_bypass(address.netloc):
            return urllib3.PoolManager()
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        login = urllib3.util.parse_url(proxy).auth
        # In an address, a password's `@` or `:` is written with a percent sign.
        headers = urllib3.make_headers(proxy_basic_auth=unquote(login)) if login else {}
        return urllib3.ProxyManager(proxy, proxy_headers=headers)

    def _own_comment(self, number: int, marker: str) -> dict[str, Any] | None:
        """Finds our comment. Anyone can paste the marker, so the author must be right too."""
        comments = self._pages(f"{self._issues}/{number}/comments?per_page=100", "comments")
        marked = [comment for comment in comments if text_at(comment, "body").startswith(marker)]
        if not marked:
            return None
        try:
            key, value = "login", str(self._get(f"{self._url}/user").get("login"))
        except ApiError as error:
            if not error.is_refusal:
                raise
            key, value = "type", "Bot"  # An app's token and `GITHUB_TOKEN` may not ask.
        ours = [comment for comment in marked if text_at(comment, "user", key) == value]
        ours.sort(key=lambda comment: text_at(comment, "user", "login") != _DEFAULT_AUTHOR)
        return ours[0] if ours else None

    def _get(self, url: str) -> Any:
        return _json(self._retried("GET", url), dict)

    def _pages(self, url: str, noun: str) -> Iterator[dict[str, Any]]:
        for _ in range(_MOST_PAGES):
            response = self._retried("GET", url)
            yield from (item for item in _json(response, list) if isinstance(item, dict))
            following = re.search(r'<([^>]+)>; *rel="next"', response.headers.get("Link", ""))
            if not following:
                return
            url = following[1]
        raise ApiError(f"there are too many {noun} to read them all")

    def _retried(self, method: str, url: str, body: object = None) -> urllib3.BaseHTTPResponse:
        attempt = 0
        while True:
            try:
                return self._send(method, url, body)
            except ApiError as error:
                attempt += 1
                error.wait_or_raise(attempt)

    def _send(self, method: str, url: str, body: object) -> urllib3.BaseHTTPResponse:
        # Gitea answers the update of a pull request with 201.
        successes = (201,) if method == "POST" else (200, 201)
        for _ in range(_MOST_REDIRECTS + 1):
            if urlsplit(url)[:2] != urlsplit(self._url)[:2]:
                raise ApiError("the API pointed to another host, which must not get the token")
            try:
                response = self._pool.request(
                    method, url, json=body, headers=self._headers, retries=False, timeout=20
                )
            except urllib3.exceptions.HTTPError as error:
                raise ApiError(f"no answer ({type(error).__name__})", wait=0) from error
            if response.status in successes:
                return response
            if response.status not in (301, 302, 307, 308):
                raise _error(response)
            url = urljoin(url, response.headers.get("Location", ""))
        raise ApiError("the API redirects in a circle")


def says_the_same(old: str, new: str) -> bool:
    """Whether two texts differ only in the commit of their links, which every push changes."""
    first, second = (
        re.sub(r"/blob/[0-9a-f]{40,64}/", "/", text.replace("\r\n", "\n")).strip()
        for text in (old, new)
    )
    return first == second


def _json(response: urllib3.BaseHTTPResponse, kind: type) -> Any:
    try:
        value = response.json()
    except ValueError:
        value = None
    if not isinstance(value, kind):
        raise ApiError("the API's answer is not the JSON that it documents")
    return value


def _error(response: urllib3.BaseHTTPResponse) -> ApiError:
    status, wait = response.status, _seconds_to_wait(response)
    is_rate_limit = status in (403, 429) and wait is not None
    message = "the API's rate limit is reached" if is_rate_limit else f"HTTP {status}"
    try:
        answer = text_at(_json(response, dict), "message")
    except ApiError:
        answer = ""
    return ApiError(message, status, wait, answer)


def _seconds_to_wait(response: urllib3.BaseHTTPResponse) -> float | None:
    """How long to wait before another attempt, or None if that would fail too."""
    status, headers = response.status, response.headers
    if headers.get("Retry-After", "").isdigit():
        return int(headers["Retry-After"])
    if status in (403, 429) and headers.get("x-ratelimit-remaining") == "0":
        reset = headers.get("x-ratelimit-reset", "")
        return int(reset) - time.time() if reset.isdigit() else _RATE_LIMIT_WAIT
    if status == 429 or (status == 403 and b"rate limit" in response.data):
        return _RATE_LIMIT_WAIT
    return 0 if status >= 500 else None

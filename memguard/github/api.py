"""The few calls to GitHub's REST API that comments and pull requests take."""

import json
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from memguard import __version__

ATTEMPTS = 4
_LONGEST_WAIT = 60  # seconds; past it, the job is better off without its comment
_RATE_LIMIT_WAIT = 60  # seconds, where the answer names no time
_MOST_PAGES = 100
_MOST_REDIRECTS = 3


class ApiError(Exception):
    def __init__(
        self, message: str, status: int = 0, wait: float | None = None, answer: str = ""
    ) -> None:
        super().__init__(message)
        self.answer = answer  # the server's own words, which are not to be trusted as markup
        self.status = status  # 0 without an answer
        self.wait = wait  # seconds before another attempt; None if that would be in vain

    @property
    def is_refusal(self) -> bool:
        """The token may not do this."""
        return self.status in (401, 403, 404) and self.wait is None

    def wait_or_raise(self, attempt: int) -> None:
        """Sleep until the next attempt, or raise this error if there is to be none."""
        if self.wait is None or self.wait > _LONGEST_WAIT or attempt >= ATTEMPTS:
            raise self
        time.sleep(max(self.wait, 2 ** (attempt - 2)))


class Api:
    def __init__(self, url: str, token: str, repository: str) -> None:
        self._url = url  # on Enterprise Server it has a path
        self._repository = f"{url}/repos/{repository}"
        self._issues = f"{self._repository}/issues"
        self._headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",
            "User-Agent": f"memguard/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        self._pool = _pool(url)

    def login(self) -> str | None:
        """Whose token it is. None for an app's token and `GITHUB_TOKEN`, which may not ask."""
        try:
            return str(_object(self._retried("GET", f"{self._url}/user")).get("login"))
        except ApiError as error:
            if error.is_refusal:
                return None
            raise

    def comments(self, number: int) -> Iterator[dict[str, Any]]:
        return self._pages(f"{self._issues}/{number}/comments?per_page=100", "comments")

    def create_comment(self, number: int, body: str) -> None:
        """One attempt only: a request that seems to have failed may have posted."""
        self._send("POST", f"{self._issues}/{number}/comments", {"body": body})

    def update_comment(self, comment_id: int, body: str) -> None:
        self._retried("PATCH", f"{self._issues}/comments/{comment_id}", {"body": body})

    def is_protected(self, branch: str) -> bool:
        """Whether a branch protection rule or a ruleset covers a branch."""
        url = f"{self._repository}/branches/{quote(branch)}"
        return bool(_object(self._retried("GET", url)).get("protected"))

    def pull_request(self, number: int) -> dict[str, Any]:
        return _object(self._retried("GET", f"{self._repository}/pulls/{number}"))

    def pull_requests(self, **filters: str) -> Iterator[dict[str, Any]]:
        """Both the open and the closed ones. Gitea ignores the filters, so check each one again."""
        query = urlencode({"state": "all", "per_page": 100, **filters})
        return self._pages(f"{self._repository}/pulls?{query}", "pull requests")

    def create_pull_request(self, **fields: str) -> dict[str, Any]:
        """One attempt only: a request that seems to have failed may have opened it."""
        return _object(self._send("POST", f"{self._repository}/pulls", fields))

    def update_pull_request(self, number: int, **fields: str) -> None:
        self._retried("PATCH", f"{self._repository}/pulls/{number}", fields)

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


def _pool(url: str) -> urllib3.PoolManager:
    address = urlsplit(url)
    proxy = getproxies().get(address.scheme)
    if not proxy or proxy_bypass(address.netloc):
        return urllib3.PoolManager()
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = urllib3.util.parse_url(proxy).auth
    # In an address, a password's `@` or `:` is written with a percent sign.
    headers = urllib3.make_headers(proxy_basic_auth=unquote(login)) if login else {}
    return urllib3.ProxyManager(proxy, proxy_headers=headers)


def _json(response: urllib3.BaseHTTPResponse, kind: type) -> Any:
    try:
        value = json.loads(response.data)
    except ValueError:
        value = None
    if not isinstance(value, kind):
        raise ApiError("the API's answer is not the JSON that it documents")
    return value


def _object(response: urllib3.BaseHTTPResponse) -> dict[str, Any]:
    return dict(_json(response, dict))


def _error(response: urllib3.BaseHTTPResponse) -> ApiError:
    status, wait = response.status, _seconds_to_wait(response)
    is_rate_limit = status in (403, 429) and wait is not None
    message = "the API's rate limit is reached" if is_rate_limit else f"HTTP {status}"
    try:
        answer = str(_object(response).get("message") or "")
    except ApiError:
        answer = ""
    return ApiError(message, status, wait, answer)


def _seconds_to_wait(response: urllib3.BaseHTTPResponse) -> float | None:
    """None if another attempt would fail too."""
    status, headers = response.status, response.headers
    if headers.get("Retry-After", "").isdigit():
        return int(headers["Retry-After"])
    if status in (403, 429) and headers.get("x-ratelimit-remaining") == "0":
        reset = headers.get("x-ratelimit-reset", "")
        return int(reset) - time.time() if reset.isdigit() else _RATE_LIMIT_WAIT
    if status == 429 or (status == 403 and b"rate limit" in response.data):
        return _RATE_LIMIT_WAIT
    return 0 if status >= 500 else None

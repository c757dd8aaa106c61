"""Keeps one comment on a pull request up to date."""

import re
from typing import Any
from urllib.parse import quote

from memguard.github.api import Api, ApiError

_DEFAULT_AUTHOR = "github-actions[bot]"


def publish(api: Api, number: int, comment_id: str, text: str, may_create: bool) -> str:
    """Says what it did. Raises ApiError."""
    marker = f"<!-- memguard{':' * bool(comment_id)}{quote(comment_id, safe='')} -->"
    body, attempt = f"{marker}\n{text}", 0
    while True:
        if ours := _find(api, number, marker):
            if _essence(str(ours["body"])) == _essence(body):
                return "The comment is up to date."
            try:
                api.update_comment(int(ours["id"]), body)
                return "Updated the comment."
            except ApiError as error:
                if error.status != 404:  # else someone has just deleted it
                    raise
        if not may_create:
            return "Nothing to say, so no comment."
        try:
            api.create_comment(number, body)
            return "Posted the comment."
        except ApiError as error:
            error.wait_or_raise(attempt := attempt + 1)


def _find(api: Api, number: int, marker: str) -> dict[str, Any] | None:
    """Anyone can paste the marker, so the author must be right too."""
    marked = [one for one in api.comments(number) if str(one.get("body") or "").startswith(marker)]
    login = api.login() if marked else None
    authored = [(comment.get("user") or {}, comment) for comment in marked]
    ours = [
        (user.get("login") != _DEFAULT_AUTHOR, place)
        for place, (user, _) in enumerate(authored)
        if (user.get("login") == login if login else user.get("type") == "Bot")
    ]
    return marked[min(ours)[1]] if ours else None


def _essence(body: str) -> str:
    """A push that changes no row still changes the commit in each link."""
    return re.sub(r"/blob/[0-9a-f]{40,64}/", "/", body.replace("\r\n", "\n")).strip()

"""Keeps one comment on a pull request up to date."""

import re
from typing import Any
from urllib.parse import quote

from memguard.github.api import Api, ApiError

_DEFAULT_AUTHOR = "github-actions[bot]"


def publish(api: Api, number: int, comment_id: str, text: str, may_create: bool) -> str:
    """Post or update our comment, and return a sentence on what was done. Raises ApiError."""
    marker = _marker(comment_id)
    body = f"{marker}\n{text}"
    attempt = 0
    # A post that seemed to fail may have gone through, so each attempt looks for it first.
    while True:
        if ours := _find(api, number, marker):
            if says_the_same(str(ours["body"]), body):
                return "The comment is up to date."
            try:
                api.update_comment(int(ours["id"]), body)
                return "Updated the comment."
            except ApiError as error:
                if error.status != 404:  # A 404 means that someone has just deleted it.
                    raise
        if not may_create:
            return "Nothing to say, so no comment."
        try:
            api.create_comment(number, body)
            return "Posted the comment."
        except ApiError as error:
            attempt += 1
            error.wait_or_raise(attempt)


def says_the_same(old: str, new: str) -> bool:
    return _essence(old) == _essence(new)


def _marker(comment_id: str) -> str:
    if not comment_id:
        return "<!-- memguard -->"
    return f"<!-- memguard:{quote(comment_id, safe='')} -->"


def _find(api: Api, number: int, marker: str) -> dict[str, Any] | None:
    """Our comment. Anyone can paste the marker, so the author must be right too."""
    comments = api.comments(number)
    marked = [comment for comment in comments if str(comment.get("body") or "").startswith(marker)]
    if not marked:
        return None
    if login := api.login():
        ours = [comment for comment in marked if _author(comment).get("login") == login]
    else:
        ours = [comment for comment in marked if _author(comment).get("type") == "Bot"]
    for comment in ours:
        if _author(comment).get("login") == _DEFAULT_AUTHOR:
            return comment
    return ours[0] if ours else None


def _author(comment: dict[str, Any]) -> dict[str, Any]:
    return comment.get("user") or {}


def _essence(body: str) -> str:
    """A push that changes no row still changes the commit in each link."""
    return re.sub(r"/blob/[0-9a-f]{40,64}/", "/", body.replace("\r\n", "\n")).strip()

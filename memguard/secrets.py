"""Recognises credentials in text."""

import re

_TOKEN = re.compile(r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|sk-ant-[\w-]{32,}|AKIA[0-9A-Z]{16})")


def mask(text: str) -> str:
    """The text with each credential hidden. Every line stays a line."""
    return _TOKEN.sub(lambda token: token[0][:4] + "…[masked]", text)

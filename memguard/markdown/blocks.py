# ruff: noqa  # MOVED
from memguard.markdown.outline import Block
from memguard.markdown.outline import Kind
from memguard.markdown.outline import Outline
from memguard.markdown.outline import ends_with_colon

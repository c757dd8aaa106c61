# ruff: noqa  # MOVED
from memguard.report.render_context import RenderContext

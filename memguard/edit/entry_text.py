# ruff: noqa  # MOVED
from memguard.edit.index.entry_text import Choice
from memguard.edit.index.entry_text import NOT_IN_A_TITLE
from memguard.edit.index.entry_text import Style
from memguard.edit.index.entry_text import escaped_title
from memguard.edit.index.entry_text import listing_report
from memguard.edit.index.entry_text import shows_a_secret
from memguard.edit.index.entry_text import summary_text
from memguard.edit.index.entry_text import title_of

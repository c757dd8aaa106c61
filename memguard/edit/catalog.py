"""All the fixes. Those of the hooks are listed in `plan`, so that a hook imports no others."""

from memguard.edit import fold, merge, moved_links, moved_paths
from memguard.edit.plan import FORMAT, INDEX, Fix

_LATER = (*FORMAT, *INDEX, moved_links.follow_moved_documents)
# Moved paths come early: once another fix has changed a line, its paths are no longer surely stale.
FIX: tuple[Fix, ...] = (merge.resolve, moved_paths.follow, *_LATER)
SUGGESTED: tuple[Fix, ...] = (merge.resolve, moved_paths.follow_suggested, *_LATER)
FOLD: tuple[Fix, ...] = (fold.fold,)

"""All the fixes. Those of the hooks are listed in `plan`, so that a hook imports no others."""

from memguard.edit import (
    add,
    fields,
    fold,
    merge,
    moved_links,
    moved_paths,
    prune,
    renames,
)
from memguard.edit.plan import FORMAT, INDEX, Fix

# Moved paths come early: once another fix has changed a line, its paths are no longer surely stale.
FIX: tuple[Fix, ...] = (merge.resolve, moved_paths.follow, *FORMAT, *INDEX, moved_links.follow)
SUGGESTED: tuple[Fix, ...] = (
    merge.resolve,
    moved_paths.follow_suggested,
    *FORMAT,
    *INDEX,
    moved_links.follow,
)
FOLD: tuple[Fix, ...] = (fold.fold,)

# The fixes that may mend each rule's findings. `check` tries them to tell what is fixable.
FIXES_BY_RULE: dict[str, tuple[Fix, ...]] = {
    "conflict-marker": (merge.resolve,),
    "front-matter-invalid": (fields.repair,),
    "front-matter-cut": (fields.repair,),
    "field-missing": (fields.repair,),
    "note-unindexed": (renames.follow, add.add),
    "index-dead-link": (renames.follow, prune.prune),
    "index-duplicate": (prune.prune,),
    "dead-link": (renames.follow, moved_links.follow),
}

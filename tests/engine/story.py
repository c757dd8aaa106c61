"""A seeded history with merges and rewritten commits, whose scopes are held to full checks."""

import random

from memguard.stale.model import ONLY_WHEN_CAUSED
from tests.engine import caches
from tests.engine.histories import Author, without_renames
from tests.engine.outputs import faults, new_in, places_in_json, places_in_text


def lasting(findings):
    """Leaves out the forms that a full check no longer reports once their cause is committed."""
    return [finding for finding in findings if finding["form"] not in ONLY_WHEN_CAUSED]


class Story:
    """A history that grows, and is checked at each step."""

    def __init__(self, repo, seed, monkeypatch):
        self.repo = repo
        self.chance = random.Random(seed)
        self.author = Author(repo, self.chance)
        self.monkeypatch = monkeypatch
        self.clock = 1_750_000_000
        self.faults_by_commit = {}
        self.new_findings = 0
        self.tick()
        self.author.start()

    def tell(self):
        steps = [self.commit] * 3 + [self.merge, self.amend, self.rebase, self.review]
        steps.append(self.collect_garbage)
        self.chance.shuffle(steps)
        for step in [self.commit, *steps]:
            self.tick()
            step()
        assert self.new_findings > 0

    def tick(self):
        """A seed always gives the same commits. Clocks may run backwards, as real ones do."""
        self.clock += self.chance.randint(-20_000, 90_000)
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            self.monkeypatch.setenv(name, f"{self.clock} +0000")

    def commit(self):
        self.author.work()
        self.repo.stage()
        self.assert_agreement(["HEAD"], "--staged")
        self.repo.commit()

    def amend(self):
        self.author.work()
        self.repo.stage()
        self.repo.git("commit", "--quiet", "--amend", "--allow-empty", "--no-edit")
        self.assert_agreement(["HEAD^"], "--since", "HEAD^")

    def merge(self):
        self.diverge()
        self.repo.try_git("merge", "--no-commit", "--no-ff", "-X", "ours", "side")
        self.repo.stage()
        self.assert_agreement(["HEAD", "side"], "--staged")
        self.repo.commit()

    def rebase(self):
        self.diverge()
        self.repo.report()
        if self.repo.try_git("rebase", "-X", "theirs", "side").status:
            self.repo.git("rebase", "--abort")
        self.assert_agreement([self.repo.git("merge-base", "HEAD", "side")], "--since", "side")

    def collect_garbage(self):
        """The cache is left with commits that git has dropped."""
        self.repo.try_git("branch", "-D", "side")
        self.repo.git("reflog", "expire", "--expire=now", "--all")
        self.repo.git("gc", "--quiet", "--prune=now")

    def review(self):
        """A branch of several commits, with an edit that is not staged yet."""
        base = self.chance.choice(self.repo.git("rev-list", "--min-parents=1", "HEAD").split())
        self.author.work()
        self.repo.git("add", "--intent-to-add", "--ignore-removal", ".")
        self.assert_agreement([base], "--since", base)
        self.repo.commit()

    def diverge(self):
        self.repo.git("checkout", "--quiet", "-B", "side")
        for branch in ("side", "side", "main"):
            self.repo.git("checkout", "--quiet", branch)
            self.tick()
            self.author.work()
            self.repo.commit()

    def assert_agreement(self, bases, *scope):
        with caches.without_cache(self.repo):
            report = self.repo.report(*scope)
            expected = without_renames(faults(lasting(self.repo.report()["findings"])))
        in_any_base = self.faults_at(bases[0]) | self.faults_at(bases[-1])
        assert without_renames(faults(lasting(new_in(report)))) == expected - in_any_base

        state = self.chance.choice(caches.STATES)
        caches.put_into(state, self.repo, self.chance)
        text = self.repo.run("check", "--verbose", "--strict", *scope)
        assert places_in_text(text.out) == places_in_json(new_in(report)), (state, text)
        assert (text.status, text.err) == (1 if faults(new_in(report)) else 0, "")
        caches.put_into(state, self.repo, self.chance)
        assert self.repo.report(*scope) == report, state
        self.new_findings += len(new_in(report))

    def faults_at(self, revision):
        """By a full check of a clone, which shares no cache with the repository."""
        commit = self.repo.git("rev-parse", revision)
        if commit not in self.faults_by_commit:
            clone = self.repo.clone(self.repo.root.with_name(commit), "--no-checkout")
            clone.git("checkout", "--quiet", commit)
            self.faults_by_commit[commit] = without_renames(faults(clone.report()["findings"]))
        return self.faults_by_commit[commit]

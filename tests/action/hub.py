"""A bare repository in the place of GitHub's, with its pull requests and a person's clone."""

import itertools

from tests.action.fake_api import REFUSAL
from tests.action.pull_request import SHOP
from tests.support import Repo

SERVER_URL = "https://github.example"
MOVE = {"src/bake.py": None, "src/oven/bake.py": SHOP["src/bake.py"]}
NOT_PERMITTED = {"message": "GitHub Actions is not permitted to create or approve pull requests."}


class Hub:
    def __init__(self, folder):
        self._folder = folder
        self._numbers = itertools.count()
        self.bare = Repo.create(folder / "hub.git", "--bare")
        self.url = self.bare.root.as_uri()
        for key in ("uploadpack.allowAnySHA1InWant", "uploadpack.allowFilter"):
            self.bare.git("config", key, "true")
        self.bare.git("config", "receive.fsckObjects", "true")
        self.bare.git("config", "--global", f"url.{self.url}.insteadOf", f"{SERVER_URL}/o/r.git")
        self.person = Repo.create(folder / "person")
        self.person.git("remote", "add", "origin", self.url)
        self.person.commit(SHOP)
        self.person.git("push", "--quiet", "origin", "main")
        self.pulls = []
        self.protected = set()
        self.refusals = {}  # The answer to every request with a method, such as "POST".

    def tip(self, branch):
        return self.bare.try_git("rev-parse", "--verify", "--quiet", branch).out.strip()

    def branches(self):
        listing = self.bare.git(
            "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads"
        )
        return dict(line.split() for line in listing.splitlines())

    def read(self, revision, path):
        return self.bare.git("show", f"{revision}:{path}")

    def changed(self, *revisions):
        return self.bare.git("diff", "--name-only", *revisions).splitlines()

    def switch(self, branch):
        """The person takes the branch as the server has it. A new one starts from main."""
        self.person.git("fetch", "--quiet", "origin")
        self.person.git("checkout", "--quiet", "-B", branch, self.tip(branch) or self.tip("main"))
        return self.person

    def push(self, branch, change):
        commit = self.switch(branch).commit(change)
        self.person.git("push", "--quiet", "origin", branch)
        return commit

    def merge(self, source, into, *flags):
        self.switch(into).git("merge", "--quiet", "--no-edit", *flags, self.tip(source))
        if "--squash" in flags:
            self.person.commit()
        self.person.git("push", "--quiet", "origin", into)

    def hook(self, name, script):
        """Gives the server a hook."""
        file = self.bare.root / "hooks" / name
        file.write_text(f"#!/bin/sh\n{script}\n", newline="\n")
        file.chmod(0o755)

    def open(self, head="work", base="main", author="ann", body="", repository="o/r"):
        pull = {
            "number": len(self.pulls) + 1,
            "state": "open",
            "merged_at": None,
            "body": body,
            "user": {"login": author},
            "head": {"ref": head, "sha": self.tip(head), "repo": {"full_name": repository}},
            "base": {"ref": base, "sha": self.tip(base), "repo": {"full_name": "o/r"}},
        }
        self.pulls.append(pull)
        return pull

    def push_to_fork(self, pull, change):
        """As on GitHub, the commit reaches this repository only as the pull request's ref."""
        self.person.git("checkout", "--quiet", "--detach", pull["head"]["sha"] or self.tip("main"))
        pull["head"]["sha"] = self.person.commit(change)
        self.person.git("push", "--quiet", "origin", f"HEAD:refs/pull/{pull['number']}/head")

    def open_from_fork(self, change, branch="work"):
        pull = self.open(branch, repository="fork/r")
        self.push_to_fork(pull, change)
        return pull

    def accept(self, pull, *flags):
        """A person merges a pull request."""
        pull["head"]["sha"] = self.tip(pull["head"]["ref"])
        self.merge(pull["head"]["ref"], pull["base"]["ref"], *flags)
        pull |= {"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}

    def event(self, pull):
        """The event of a pull request's latest push."""
        sides = {
            side: pull[side] | {"sha": self.tip(pull[side]["ref"])} for side in ("head", "base")
        }
        return {
            "number": pull["number"],
            "pull_request": pull | sides,
            "repository": {"default_branch": "main"},
        }

    def test_merge(self, pull):
        # A fork's branch is not in this repository.
        head = self.tip(pull["head"]["ref"]) or pull["head"]["sha"]
        person = self.switch(pull["base"]["ref"])
        person.git("merge", "--quiet", "--no-ff", "--no-edit", head)
        person.git("push", "--quiet", "--force", "origin", f"HEAD:refs/pull/{pull['number']}/merge")
        return person.git("rev-parse", "HEAD")

    def checkout(self, commit, flags=("--depth=1",)):
        clone = Repo.create(self._folder / f"checkout{next(self._numbers)}")
        clone.git("remote", "add", "origin", self.url)
        clone.git("fetch", "--quiet", "--no-tags", *flags, "origin", commit)
        if "--filter=blob:none" in flags:
            clone.git("sparse-checkout", "set", "nothing")
        clone.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        return clone

    def answer(self, method, path, query, body):
        if method in self.refusals:
            return 403, self.refusals[method] or REFUSAL
        kind, _, name = path.partition("/")
        if kind == "branches":
            return (200, {"protected": name in self.protected}) if self.tip(name) else (404, {})
        if method == "POST":
            return self._create(body)
        if not name:
            return 200, [pull for pull in reversed(self.pulls) if _matches(pull, query)]
        pull = self.pulls[int(name) - 1]
        pull.update(body or {})
        return 200, pull

    def _create(self, body):
        wanted = {"state": ["open"], "head": [f"o:{body['head']}"]}
        is_twin = any(_matches(pull, wanted) for pull in self.pulls)
        if is_twin or not self.changed(f"{body['base']}...{body['head']}"):
            return 422, {"message": "Validation Failed"}
        assert len(body["body"]) <= 65_536
        return 201, self.open(body["head"], body["base"], "github-actions[bot]", body["body"])


def workflow_run(pull, **fields):
    """The event that follows a run for the pull request's present head."""
    run = {
        "name": "memguard",
        "event": "pull_request",
        "status": "completed",
        "conclusion": "success",
        "head_repository": dict(pull["head"]["repo"]),
        "head_branch": pull["head"]["ref"],
        "head_sha": pull["head"]["sha"],
        "pull_requests": [],
    }
    repository = {"full_name": "o/r", "default_branch": "main"}
    return {"action": "completed", "workflow_run": run | fields, "repository": repository}


def _matches(pull, query):
    owner = pull["head"]["repo"]["full_name"].partition("/")[0]
    has = {
        "state": (pull["state"], "all"),
        "head": (f"{owner}:{pull['head']['ref']}",),
        "base": (pull["base"]["ref"],),
    }
    return all(query[key][0] in has[key] for key in has.keys() & query.keys())

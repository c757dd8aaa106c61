"""A checkout of one commit tells a pull request of the evidence that it changes."""

import pytest

from tests.action.pull_request import PullRequest
from tests.action.test_shallow_checkout import new_findings
from tests.support import WIRED
from tests.verify.shop import CLIENT, CODE, verified


@pytest.mark.parametrize("path", [CODE, "bank.py"], ids=["in place", "renamed earlier"])
def test_an_edit_of_cited_lines(repo, action, path):
    repo.write(WIRED)
    pull = PullRequest(verified(repo), {CODE: None} | {path: CLIENT})
    run = action(pull.push({path: CLIENT.replace("15", "60")}).checkout(), pull.event())
    (finding,) = new_findings(run)
    assert (run.status, finding["rule"]) == (0, "evidence-changed")
    assert finding["evidence"][0]["before"]["lines"] == ["return post(card, timeout=15)"]

"""A real Gitea on loopback, as an independent check of the fake API."""

import contextlib
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import urllib3

from tests.namespace import assert_offline
from tests.support import tool

NOBODY = 65534  # Gitea refuses to run as root
URL = "http://127.0.0.1:3000"  # each test has its own namespace, so the port is free
SETTINGS = f"""\
RUN_USER = nobody
[server]
HTTP_ADDR = 127.0.0.1
ROOT_URL = {URL}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


class Server(NamedTuple):
    owner: str  # tokens
    reader: str
    url: str = URL

    @property
    def push_url(self):
        return URL.replace("//", f"//o:{self.owner}@") + "/o/r.git"

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.owner}"}
        response = urllib3.request(
            method, f"{URL}/api/v1{path}", json=body, headers=headers, timeout=60, retries=False
        )
        assert response.status < 300, response.data
        return response.data.decode()

    def publish(self, repo, *branches):
        """Makes the private repository o/r."""
        self.call("POST", "/user/repos", {"name": "r", "private": True})
        repo.git("push", "--quiet", self.push_url, *branches)
        for branch in branches:
            self.wait_for(f"/repos/o/r/branches/{branch}")

    def tip(self, repo, branch):
        """Fetches a branch into a repository, and returns its commit."""
        repo.git("fetch", "--quiet", self.push_url, branch)
        return repo.git("rev-parse", "FETCH_HEAD")

    def wait_for(self, path, method="GET", body=None):
        """Gitea starts, and takes in a push, in the background."""
        for _ in range(600):
            with contextlib.suppress(urllib3.exceptions.HTTPError, AssertionError):
                return self.call(method, path, body)
            time.sleep(0.2)
        raise TimeoutError(f"Gitea never served {path}")


@contextlib.contextmanager
def gitea():
    assert_offline()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        home = Path(scratch)
        shutil.copy(tool("bin/gitea"), home)  # the checkout may be closed to other users
        (home / "app.ini").write_text(SETTINGS)
        for path in (home, home / "app.ini"):
            shutil.chown(path, NOBODY, NOBODY)
        command = [home / "gitea", "-w", home, "-c", home / "app.ini"]
        env = {"PATH": "/usr/bin:/bin", "HOME": scratch, "USER": "nobody"}
        options = {"cwd": home, "env": env, "user": NOBODY, "group": NOBODY, "extra_groups": []}

        def run(words):
            done = subprocess.run(
                [*command, *words.split()], capture_output=True, text=True, **options
            )
            assert done.returncode == 0, done
            return done.stdout.strip()

        run("migrate")
        run(
            "admin user create --username o --random-password --email o@example.com "
            "--must-change-password=false"
        )
        token = "admin user generate-access-token -u o --raw"
        server = Server(
            run(f"{token} -t a --scopes all"),
            run(f"{token} -t b --scopes read:issue,read:user,read:repository"),
        )
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as process:
            try:
                server.wait_for("/version")
                yield server
            finally:
                process.kill()

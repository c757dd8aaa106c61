"""GitHub's API on loopback. Where its OpenAPI description is installed, it is enforced."""

import contextlib
import functools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from jsonschema import Draft4Validator

from tests.support import PROJECT

PREFIX = "/api/v3"  # as on Enterprise Server
BOT = {"login": "github-actions[bot]", "type": "Bot"}
REFUSAL = {"message": "Resource not accessible by integration"}
DESCRIPTION = PROJECT / ".tools/github-api.json"


@functools.cache
def _description():
    return json.loads(DESCRIPTION.read_bytes())


def _pattern_of(template):
    pattern = template.replace("{owner}/{repo}", "o/r").replace("{branch}", ".+")
    return re.sub(r"{\w*(number|_id)}", r"\\d+", pattern)


def faults_of(method, path, query, body):
    description = _description()
    matches = (
        operations[method.lower()]
        for template, operations in description["paths"].items()
        if method.lower() in operations and re.fullmatch(_pattern_of(template), path)
    )
    if (operation := next(matches, None)) is None:
        return [f"no such operation: {method} {path}"]
    shared = description["components"]["parameters"]
    known = {
        shared[parameter["$ref"].split("/")[-1]]["name"]
        if "$ref" in parameter
        else parameter["name"]
        for parameter in operation.get("parameters", ())
    }
    faults = [f"unknown parameter {name}" for name in query.keys() - known]
    if "requestBody" in operation:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        faults += [error.message for error in Draft4Validator(schema).iter_errors(body)]
    return faults


class FakeApi:
    def __init__(self):
        self.url = ""
        self.comments, self.requests, self.faults = [], [], []
        self.proxy_logins = set()
        self.author, self.may_write = BOT, True
        # Each is (method, status, headers, whether the request takes effect all the same).
        self.mishaps = []
        self.hub = None  # It answers for branches and pull requests.

    def add(self, body, user, number=None):
        """Without a number, the comment is on every pull request."""
        comment = {"id": len(self.comments) + 1, "body": body, "user": user, "number": number}
        self.comments.append(comment)

    @property
    def writes(self):
        return [method for method, _ in self.requests if method != "GET"]

    def answer(self, method, url, headers, body):
        path, query = url.path.removeprefix(PREFIX), parse_qs(url.query)
        self.requests.append((method, path))
        self.proxy_logins.add(headers["Proxy-Authorization"])
        wanted = {"Authorization": "Bearer dummy-token", "X-GitHub-Api-Version": "2022-11-28"}
        self.faults += [f"bad {name}" for name, value in wanted.items() if headers[name] != value]
        if DESCRIPTION.exists():
            self.faults += faults_of(method, path, query, body)
        if self.mishaps and self.mishaps[0][0] == method:
            _, status, extra, takes_effect = self.mishaps.pop(0)
            if takes_effect:
                self._serve(method, path, query, body)
            return status, {"message": "Mishap"}, extra
        return self._serve(method, path, query, body)

    def _serve(self, method, path, query, body):
        if path == "/user":
            return (403, REFUSAL, {}) if self.author["type"] == "Bot" else (200, self.author, {})
        if path.startswith(("/repos/o/r/pulls", "/repos/o/r/branches")):
            if self.hub is None:
                return 404, {"message": "Not Found"}, {}
            return *self.hub.answer(method, path.removeprefix("/repos/o/r/"), query, body), {}
        thread = re.search(r"/issues/(\d+)/", path)
        number = int(thread[1]) if thread else None
        if method == "GET":
            comments = [found for found in self.comments if found["number"] in (None, number)]
            page, size = (
                int(query.get("page", [1])[0]),
                min(int(query.get("per_page", [30])[0]), 100),
            )
            following = f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'
            link = {"Link": following} if comments[page * size :] else {}
            return 200, comments[(page - 1) * size : page * size], link
        if not self.may_write:
            return 403, REFUSAL, {}
        if len(body["body"]) > 65_536:
            return 422, {"message": "Body is too long"}, {}
        if method == "POST":
            self.add(body["body"], self.author, number)
            return 201, self.comments[-1], {}
        comment = self.comments[int(path.rpartition("/")[2]) - 1]
        comment["body"] = body["body"]
        return 200, comment, {}


@contextlib.contextmanager
def serving():
    api = FakeApi()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            status, value, headers = api.answer(
                self.command, urlsplit(self.path), self.headers, body
            )
            content = json.dumps(value).encode()
            self.send_response(status)
            for name, header in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, header)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PATCH = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        api.url = f"http://127.0.0.1:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield api
        finally:
            server.shutdown()
    assert api.faults == []

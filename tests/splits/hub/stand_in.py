"""A Hugging Face Hub on 127.0.0.1, with just what publishing and loading a dataset call.

It has private, public and gated repositories, tokens that read or write, a storage quota, rate limits and outages. Its
status codes are those that the client's source and its issue tracker show; none was observed on the real Hub.
"""

import base64
import hashlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

WRITER, READER, OUTSIDER = "token-that-writes", "token-that-reads", "token-for-another-organisation"
ROLES = {WRITER: "write", READER: "read", OUTSIDER: "fineGrained"}


class Refusal(Exception):
    def __init__(self, status, code, message=None, headers=None):
        self.status, self.message = status, message or code
        self.headers = {"X-Error-Code": code, "X-Error-Message": self.message, **(headers or {})}


@dataclass
class Repository:
    private: bool
    history: list[dict[str, bytes]] = field(default_factory=lambda: [{".gitattributes": b"*.mp4 filter=lfs\n"}])
    tags: dict[str, int] = field(default_factory=dict)
    gated: bool = False

    @property
    def main(self):
        return self.history[-1]

    def at(self, tag):
        return self.history[self.tags[tag]]

    def sha(self, index):
        return hashlib.sha1(repr((index, sorted(self.history[index]), id(self))).encode()).hexdigest()

    def find(self, revision):
        names = {"main": len(self.history) - 1, **self.tags, **{self.sha(i): i for i in range(len(self.history))}}
        if revision not in names:
            raise Refusal(404, "RevisionNotFound")
        return names[revision]


def is_large(path):
    return path.endswith((".parquet", ".mp4"))


def tree_entry(path, content):
    pointer = hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
    entry = {"type": "file", "path": path, "size": len(content), "oid": pointer}
    if is_large(path):
        entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 132}
    return entry


def content_tag(path, content):
    entry = tree_entry(path, content)
    return entry.get("lfs", entry)["oid"]


class StandInHub(ThreadingHTTPServer):
    """Set ``outage_from`` to fail every request from that index of ``requests`` on. With ``outage_lands``, the first
    of them takes effect and only its reply is lost. ``before_commit`` and ``damage`` hook into commits.
    ``rate_limited`` maps indices of ``requests`` to the headers of their 429."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.blobs, self.requests = {}, {}, []
        self.outage_from, self.outage_lands = None, False
        self.before_commit, self.damage = lambda repository: None, lambda path, content: content
        self.quota_bytes, self.rate_limited = float("inf"), {}
        self.turn = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def downloads(self):
        return {path.split("/", 6)[6] for method, path in self.requests if method == "GET" and "/resolve/" in path}

    def writes(self):
        steps = ("/blobs/", "/commit/", "/tag/", "/repos/create")
        return [path for _, path in self.requests if any(step in path for step in steps)]

    def answer(self, method, url, token, body):
        position = len(self.requests)
        self.requests.append((method, unquote(url.path)))
        if position in self.rate_limited:
            raise Refusal(429, "RateLimited", "Too many requests", self.rate_limited[position])
        if self.outage_from is None or position < self.outage_from:
            return self._dispatch(method, url, token, body)
        if self.outage_lands and position == self.outage_from:
            self._dispatch(method, url, token, body)
        raise Refusal(504, "Outage")

    def _dispatch(self, method, url, token, body):
        match [unquote(word) for word in url.path.removeprefix("/api").strip("/").split("/")]:
            case ["validate-yaml"]:
                if b"license: made-up" in body:
                    raise Refusal(400, "license must be one of the known identifiers")
                return {}
            case ["whoami-v2"]:
                if token not in ROLES:
                    raise Refusal(401, "BadToken")
                return {"name": "a-user-name", "auth": {"accessToken": {"role": ROLES[token]}}}
            case ["blobs", digest]:
                self.blobs[digest] = body
                return {}
            case ["repos", "create"]:
                return self._create(token, json.loads(body))
            case ["datasets", owner, name, *rest]:
                repo = f"{owner}/{name.removesuffix('.git')}"
                repository = self.repositories.get(repo)
                if repository is None or (repository.private and token not in (WRITER, READER)):
                    raise Refusal(404, "RepoNotFound")
                if repository.gated and token != WRITER and rest[:1] == ["resolve"]:
                    raise Refusal(403 if token else 401, "GatedRepo")
                if method == "POST" and rest[0] != "paths-info":
                    return self._write(repo, token, rest, body)
                return self._read(repo, rest, parse_qs(url.query) | parse_qs(body.decode()))
        raise Refusal(404, "NoSuchEndpoint")

    def _create(self, token, wish):
        repo = f"{wish['organization']}/{wish['name']}"
        if token != WRITER or repo in self.repositories:
            raise Refusal(409 if token == WRITER else 403, "CannotCreate")
        self.repositories[repo] = Repository(bool(wish.get("private")) or wish.get("visibility") == "private")
        return {"url": f"{self.url}/datasets/{repo}"}

    def _write(self, repo, token, words, body):
        if token != WRITER:
            raise Refusal(403, "NoWriteAccess")
        repository = self.repositories[repo]
        match words:
            case ["info", "lfs", "objects", "batch"]:
                objects = json.loads(body)["objects"]
                if sum(map(len, self.blobs.values())) + sum(blob["size"] for blob in objects) > self.quota_bytes:
                    raise Refusal(403, "Forbidden", "Private repository storage limit reached")
                for blob in (blob for blob in objects if blob["oid"] not in self.blobs):
                    blob["actions"] = {"upload": {"href": f"{self.url}/blobs/{blob['oid']}"}}
                return {"objects": objects}
            case ["preupload", "main"]:
                files = json.loads(body)["files"]
                for file in files:
                    path = file["path"]
                    file |= {"uploadMode": "lfs" if is_large(path) else "regular", "shouldIgnore": False}
                    file["oid"] = content_tag(path, repository.main[path]) if path in repository.main else None
                return {"files": files}
            case ["commit", "main"]:
                sha = self._commit(repository, [json.loads(line) for line in body.splitlines()])
                return {"commitOid": sha, "commitUrl": f"{self.url}/datasets/{repo}/commit/{sha}"}
            case ["tag", revision]:
                tag = json.loads(body)["tag"]
                if tag in repository.tags:
                    raise Refusal(409, "TagExists")
                repository.tags[tag] = repository.find(revision)
                return {}
        raise Refusal(404, "NoSuchEndpoint")

    def _commit(self, repository, operations):
        self.before_commit(repository)
        files = dict(repository.main)
        for operation in operations:
            match operation["key"], operation["value"]:
                case "header", {"parentCommit": parent} if repository.find(parent) != repository.find("main"):
                    raise Refusal(412, "BranchMoved")
                case "file", {"path": path, "content": content}:
                    files[path] = self.damage(path, base64.b64decode(content))
                case "lfsFile", {"path": path, "oid": digest}:
                    files[path] = self.damage(path, self.blobs[digest])
                case "deletedFile", {"path": path} if files.pop(path, None) is None:
                    raise Refusal(404, "EntryNotFound")
        repository.history.append(files)
        return repository.sha(len(repository.history) - 1)

    def _read(self, repo, words, query):
        repository = self.repositories[repo]
        if words == ["refs"]:
            tags = [
                {"name": t, "ref": f"refs/tags/{t}", "targetCommit": repository.sha(i)}
                for t, i in repository.tags.items()
            ]
            return {"branches": [], "converts": [], "tags": tags}
        action, revision, *parts = words or ["revision", "main"]
        index, path = repository.find(revision), "/".join(parts)
        files, sha = repository.history[index], repository.sha(index)
        if action == "revision":
            return {
                "id": repo,
                "sha": sha,
                "private": repository.private,
                "siblings": [{"rfilename": p} for p in files],
            }
        if action == "resolve" and path in files:
            return files[path], {"ETag": f'"{content_tag(path, files[path])}"', "X-Repo-Commit": sha}
        folders = {name.rsplit("/", depth)[0] for name in files for depth in range(1, name.count("/") + 1)}
        entries = [{"type": "directory", "path": name, "oid": sha} for name in sorted(folders)]
        entries += [tree_entry(name, content) for name, content in sorted(files.items())]
        if action == "paths-info":
            return [entry for entry in entries if entry["path"] in query["paths"]]
        if action == "tree" and path in {"", *folders}:
            if query.get("recursive", ["false"])[0].lower() == "true":
                return [entry for entry in entries if not path or entry["path"].startswith(f"{path}/")]
            return [entry for entry in entries if entry["path"].rpartition("/")[0] == path]
        raise Refusal(404, "EntryNotFound")


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, headers = 200, {}
        try:
            with self.server.turn:
                reply = self.server.answer(self.command, urlsplit(self.path), token, body)
        except Refusal as refusal:
            status, reply, headers = refusal.status, {"error": refusal.message}, refusal.headers
        content, headers = reply if isinstance(reply, tuple) else (json.dumps(reply).encode(), headers)
        if status == 200 and "Range" in self.headers:
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            part = content[int(first) : int(last or len(content)) + 1]
            headers["Content-Range"] = f"bytes {first}-{int(first) + len(part) - 1}/{len(content)}"
            status, content = 206, part
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def log_message(self, *_):
        pass

"""A stand-in for the Hub on this machine, which the real clients push to and pull from."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

_ID = re.compile(r"([\w.-]+/)?[\w.-]+", re.ASCII)
_LICENCES = {"unknown", "other", "mit", "apache-2.0", "cc0-1.0"} | {
    f"cc-by{terms}-{version}" for terms in ("", "-sa", "-nc", "-nc-sa", "-nc-nd") for version in ("2.0", "3.0", "4.0")
}


def card_faults(text):
    """What the Hub's documentation of card metadata asks for, as far as our cards use it."""
    header = re.match(r"---\n(.*?)\n---", text, re.S)
    data = yaml.safe_load(header[1]) if header else {}

    def listed(key):
        return [data[key]] if isinstance(data.get(key), str) else data.get(key) or []

    codes = [code for code in listed("language") if not re.fullmatch("[a-z]{2,3}|code|multilingual", code)]
    yield from (f'"language" with value "{code}" is not an ISO 639 code' for code in codes)
    yield from (f'"license" must be a known id, not "{name}"' for name in listed("license") if name not in _LICENCES)
    ids = [(key, name) for key in ("base_model", "datasets") for name in listed(key)]
    for result in (result for model in data.get("model-index", []) for result in model["results"]):
        for part, keys in (("task", ["type"]), ("dataset", ["type", "name"])):
            yield from (f'"{part}.{key}" is required' for key in keys if not result[part].get(key))
        if not all({"type", "value"} <= metric.keys() for metric in result["metrics"]):
            yield 'a metric needs a "type" and a "value"'
        ids.append(("dataset.type", result["dataset"].get("type", "")))
    yield from (f'"{key}" with value "{name}" is not an id' for key, name in ids if not _ID.fullmatch(name))


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    gated: bool = False

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.close_connection = is_cut = self.server.cuts_downloads and self.path.endswith(".safetensors")
            self.wfile.write(b"" if is_cut else body)

    def route(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append((self.command, path))
        if hub.refuses_writes and self.command == "POST":
            return self.reply({"error": "no writes today"}, 403)
        if path == "/api/validate-yaml":
            faults = [*card_faults(json.loads(body)["content"]), *hub.card_faults]
            return self.reply({"errors": [{"message": fault} for fault in faults]}, 400 if faults else 200)
        if path == "/api/whoami-v2":
            return self.reply(
                {"name": "me", "isPro": hub.is_paid, "orgs": [{"name": "us", "isEnterprise": hub.is_paid}]}
            )
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path.startswith("/blobs/"):
            hub.blobs[path[7:]] = body
            return self.reply({})
        if path.endswith("/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            return self.reply(
                {
                    "objects": [
                        one | {"actions": {"upload": {"href": f"{hub.url}/blobs/{one['oid']}"}}} for one in objects
                    ]
                }
            )
        found = re.fullmatch(r"(?:/api)?(?:/(model|dataset|space)s)?/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)/?(.*))?", path)
        repository = found and hub.repositories.get((found[1] or "model", found[2]))
        if not repository or (repository.private and "Authorization" not in self.headers):
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        if repository.gated and found[3] == "resolve":
            return self.reply({}, 403, X_Error_Code="GatedRepo")
        revision = repository.head if found[4] in (None, "main") else found[4]
        if revision not in repository.commits:
            return self.reply({}, 404, X_Error_Code="RevisionNotFound")
        action = getattr(self, (found[3] or "revision").replace("-", "_"))
        return action(repository, found[2], revision, found[5] or "", body)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self, asked):
        kind, name = asked.get("type") or "model", f"{asked.get('organization') or 'me'}/{asked['name']}"
        existed = (kind, name) in self.server.repositories
        if kind == "space" and not (existed or self.server.is_paid):
            return self.reply({"error": "a Gradio Space needs a paid plan"}, 402)
        private = asked.get("private") or asked.get("visibility") == "private"
        self.server.repositories.setdefault((kind, name), Repository(private))
        self.reply(
            {"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"}, 409 if existed else 200
        )

    def revision(self, repository, name, revision, path, body):
        siblings = [{"rfilename": file} for file in repository.commits[revision]]
        self.reply({"id": name, "sha": revision, "private": repository.private, "siblings": siblings})

    def tree(self, repository, name, revision, path, body):
        entries = self.entries(repository.commits[revision])
        if path and not any(entry["path"] == path for entry in entries):
            return self.reply({}, 404, X_Error_Code="EntryNotFound")
        deep = "recursive=true" in self.path.lower()
        inside = [entry for entry in entries if entry["path"].startswith(f"{path}/" if path else "")]
        return self.reply([entry for entry in inside if deep or entry["path"].rpartition("/")[0] == path])

    def paths_info(self, repository, name, revision, path, body):
        asked = unquote(body.decode())
        self.reply(
            [entry for entry in self.entries(repository.commits[revision]) if f"paths={entry['path']}&" in asked + "&"]
        )

    @staticmethod
    def entries(files):
        folders = {file.rpartition("/")[0] for file in files} - {""}
        return [{"type": "directory", "path": folder, "oid": "0"} for folder in folders] + [
            {"type": "file", "path": file, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for file, data in files.items()
        ]

    def preupload(self, repository, name, revision, path, body):
        files = json.loads(body)["files"]
        modes = [{"uploadMode": "regular" if file["path"].endswith((".json", ".md")) else "lfs"} for file in files]
        self.reply({"files": [file | mode | {"shouldIgnore": False} for file, mode in zip(files, modes)]})

    def commit(self, repository, name, revision, path, body):
        files = dict(repository.files)
        for line in map(json.loads, body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        commit = hashlib.sha1(body + revision.encode()).hexdigest()
        repository.commits[commit] = files
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{commit}", "commitOid": commit})

    def resolve(self, repository, name, revision, path, body):
        if path not in repository.commits[revision]:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=revision)
        data = repository.commits[revision][path]
        return self.reply(data, ETag=f'"{hashlib.sha1(data).hexdigest()}"', X_Repo_Commit=revision)


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.repositories, self.blobs, self.requests, self.card_faults = {}, {}, [], []
        self.refuses_writes, self.cuts_downloads, self.is_paid = False, False, True

"""Uploading a folder to the Hub."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from dravida.errors import DravidaError
from dravida.hub.errors import talking_to_hub
from dravida.manifest import file_names, write_manifest, written_by_us
from dravida.scratch import scratch_folder

Kind = Literal["model", "dataset", "space"]


def _full_name(api: HfApi, repo_id: str) -> str:
    return repo_id if "/" in repo_id else f"{api.whoami()['name']}/{repo_id}"


def _check_visibility(repo_id: str, wanted_private: bool, is_private: bool | None) -> None:
    if wanted_private and not is_private:
        raise DravidaError(
            f"{repo_id} is already public, so a push would publish. Pass `public=True` if you mean that, or name "
            "another repository."
        )


def check_can_push(repo_id: str, token: str | None, public: bool = True, kind: Kind = "model") -> None:
    """What can be known beforehand, so that a long run does not end in a refusal. It changes nothing on the Hub."""
    with talking_to_hub(f"push to {repo_id}"):
        validate_repo_id(repo_id)
        if not (token or get_token()):
            raise DravidaError("Pushing needs a Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")
        if public:
            return
        api = HfApi(token=token)
        try:
            _check_visibility(repo_id, True, api.repo_info(_full_name(api, repo_id), repo_type=kind).private)
        except RepositoryNotFoundError:
            return


def _earlier_push(api: HfApi, repo_id: str, kind: Kind, commit: str | None, present: set[str]) -> set[str]:
    with scratch_folder() as cache:

        def read(name: str) -> bytes:
            if name not in present:
                return b""
            return Path(
                api.hf_hub_download(repo_id, name, repo_type=kind, revision=commit, cache_dir=cache)
            ).read_bytes()

        return written_by_us(read) & present


def upload(
    folder: Path, repo_id: str, kind: Kind, public: bool, token: str | None = None, optional: Collection[str] = ()
) -> str:
    """Commit the folder in place of our earlier push, and return the repository's address.

    The owner's other files stay, and so does a private repository's privacy. The `optional` files are left out where
    the owner has any of those names.
    """
    check_can_push(repo_id, token)
    api = HfApi(token=token)
    with talking_to_hub(f"push to {repo_id}"):
        sdk = "gradio" if kind == "space" else None
        address = api.create_repo(repo_id, repo_type=kind, private=not public, exist_ok=True, space_sdk=sdk)
        repository = api.repo_info(address.repo_id, repo_type=kind)
        _check_visibility(repo_id, not public, repository.private)
        present = set(api.list_repo_files(address.repo_id, repo_type=kind, revision=repository.sha))
        earlier = _earlier_push(api, address.repo_id, kind, repository.sha, present)
        if kind == "space":  # release 0.1 left no manifest, and the Space installs every wheel that it finds
            earlier |= {name for name in present if name.startswith("dravida-") and name.endswith(".whl")}
        for name in optional if (present - earlier).intersection(optional) else ():
            (folder / name).unlink()
        write_manifest(folder)
        names = file_names(folder)
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationDelete(name) for name in sorted(earlier.difference(names))),
            *(CommitOperationAdd(name, folder / name) for name in names),
        ]
        api.create_commit(
            address.repo_id,
            operations,
            repo_type=kind,
            commit_message="Upload with dravida",
            parent_commit=repository.sha,
        )
    return str(address)

"""Uploading to the Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, get_token
from huggingface_hub.utils import validate_repo_id

from dravida.errors import DravidaError, first_line
from dravida.hub.cards import model_card
from dravida.models.folder import write_model

# What an earlier model of another family may have left in the repository.
_STALE_MODEL_FILES = ["*.safetensors", "*.skops", "*.onnx", "member-*/*", "identifier/*", "sentiment-*/*"]


@contextmanager
def _talking_to_hub(action: str) -> Iterator[None]:
    try:
        yield
    except DravidaError:
        raise
    except Exception as error:  # the HTTP client's errors share no base with the Hub's own
        raise DravidaError(f"Could not {action}: {first_line(error)}") from error


def check_can_push(repo_id: str, token: str | None) -> None:
    """Everything that can be known without the network, so that a long run does not end in a refusal."""
    with _talking_to_hub(f"push to {repo_id}"):
        validate_repo_id(repo_id)
    if not (token or get_token()):
        raise DravidaError("Pushing needs a Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")


def upload(
    folder: Path,
    repo_id: str,
    kind: str,
    private: bool,
    token: str | None,
    stale: list[str],
    may_be_public: bool = True,
) -> str:
    """Create the repository if need be and commit the folder to it. An existing one keeps its visibility."""
    check_can_push(repo_id, token)
    api = HfApi(token=token)
    with _talking_to_hub(f"push to {repo_id}"):
        sdk = "gradio" if kind == "space" else None
        address = api.create_repo(repo_id, repo_type=kind, private=private, exist_ok=True, space_sdk=sdk)
        if not may_be_public and not api.repo_info(address.repo_id, repo_type=kind).private:
            raise DravidaError(
                f"{repo_id} is already public, and this corpus's licence is not verified. {LICENCE_FLAG}"
            )
        api.upload_folder(repo_id=address.repo_id, repo_type=kind, folder_path=folder, delete_patterns=stale)
    return str(address)


LICENCE_FLAG = "Pass --accept_licence_risk if you have the right to publish it."


def push_model(model: Any, repo_id: str, private: bool = True, token: str | None = None) -> str:
    """The model is written afresh, so nothing else in a run's folder can travel with it."""
    check_can_push(repo_id, token)
    with tempfile.TemporaryDirectory() as scratch:
        write_model(model, Path(scratch), card=False)
        Path(scratch, "README.md").write_text(model_card(model, repo_id), encoding="utf-8")
        return upload(Path(scratch), repo_id, "model", private, token, _STALE_MODEL_FILES)

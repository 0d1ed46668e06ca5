"""Putting things on the Hub: a model, a dataset, or everything that the project has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dravida.data.corpora import CORPORA
from dravida.data.corpora.corpus import Corpus
from dravida.errors import DravidaError, naming_extras, unknown
from dravida.hub.push import Kind, check_can_push, upload
from dravida.hub.space import build_space, check_checkout, check_plan
from dravida.models.loading import load
from dravida.models.locating import bundled_names
from dravida.scratch import scratch_folder


def push(model: str | Path, repo_id: str, *, public: bool = False, token: str | None = None) -> str:
    """Upload a saved or bundled model, and return the repository's address."""
    check_can_push(repo_id, token, public)
    return load(model).push_to_hub(repo_id, public=public, token=token)


def push_corpus(corpus: Corpus, repo_id: str, public: bool, token: str | None) -> str:
    """It is written afresh, so nothing else in the user's folder can travel with it."""
    with naming_extras():
        from dravida.hub.datasets import write_dataset

    with scratch_folder() as folder:
        write_dataset(corpus, corpus.tables(), folder, repo_id)
        return upload(folder, repo_id, "dataset", public, token)


@dataclass(frozen=True)
class Repository:
    kind: Kind
    repo_id: str
    source: str | Path  # a corpus's name, a model's name or folder, or the checkout
    public: bool


def publication_plan(
    namespace: str,
    *,
    models: Sequence[Path] = (),
    corpora: Sequence[str] | None = None,
    checkout: Path = Path(),
    space: bool = True,
    public: bool = False,
    accept_licence_risk: bool = False,
) -> list[Repository]:
    """The Space, the corpora (by default all), the bundled models and `models`. It does not touch the network."""
    if space:
        check_checkout(checkout)
    plan = [Repository("space", f"{namespace}/dravida", checkout, public)] if space else []
    for name in [name for name, corpus in CORPORA.items() if not corpus.is_sample] if corpora is None else corpora:
        if name not in CORPORA:
            raise unknown("corpus", name, CORPORA)
        may_be_public = bool(CORPORA[name].licence_id) or accept_licence_risk
        plan.append(Repository("dataset", f"{namespace}/{name}", name, public and may_be_public))
    sources: dict[str, str | Path] = {name: name for name in bundled_names()}
    for folder in models:
        if (name := folder.resolve().name) in sources:
            raise DravidaError(f"{sources[name]} and {folder} would both be {namespace}/{name}. Rename the folder.")
        sources[name] = folder
    return plan + [Repository("model", f"{namespace}/{name}", source, public) for name, source in sources.items()]


def publish(plan: Sequence[Repository], token: str | None = None) -> Iterator[str]:
    """Check the whole plan, then upload each repository and give its address."""
    for repository in plan:
        check_can_push(repository.repo_id, token, repository.public, repository.kind)
        if repository.kind == "space":
            check_plan(repository.repo_id, token)
    own_models = [one.repo_id for one in plan if one.kind == "model" and isinstance(one.source, Path)]
    for repository in plan:
        repo_id, source, public = repository.repo_id, repository.source, repository.public
        if repository.kind == "space":
            with scratch_folder() as folder:
                build_space(Path(source), folder, own_models)
                yield upload(folder, repo_id, "space", public, token)
        elif repository.kind == "dataset":
            yield push_corpus(CORPORA[str(source)], repo_id, public, token)
        else:
            yield push(source, repo_id, public=public, token=token)

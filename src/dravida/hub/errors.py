"""The Hub's refusals, each with its reason and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager

from dravida.errors import DravidaError

_LOG_IN = "run `hf auth login`, or set HF_TOKEN"
_LONGEST_REASON = 400


def _in_one_line(message: object) -> str:
    return " ".join(str(message).split())[:_LONGEST_REASON]


def hub_reason(error: BaseException) -> str | None:
    """Why the Hub refused, if that is what lies behind an error. Other libraries wrap its errors in their own."""
    from httpx2 import TransportError
    from huggingface_hub import errors

    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    reasons: dict[type[BaseException], str] = {
        errors.GatedRepoError: f"it is gated. Ask for access on its page, then {_LOG_IN}.",
        errors.DisabledRepoError: "the Hub has disabled it.",
        errors.RevisionNotFoundError: "it has no such revision. Name one of its branches, tags or commits.",
        errors.RepositoryNotFoundError: (
            f"the Hub has no such repository, or it is private. Check the spelling; for a private one, {_LOG_IN}."
        ),
        errors.OfflineModeIsEnabled: "HF_HUB_OFFLINE is set, and it is not in the cache.",
    }
    for kind, reason in reasons.items():
        if any(isinstance(cause, kind) for cause in causes):
            return reason
    for cause in causes:
        if isinstance(cause, errors.HfHubHTTPError):
            status, said = cause.response.status_code, cause.server_message or cause.response.reason_phrase
            advice = " Check that the token is valid and has this right." if status in (401, 403) else ""
            return f"the Hub answered {status}, {_in_one_line(said).rstrip('.')}.{advice}"
        if isinstance(cause, TransportError):
            return f"the connection to the Hub failed ({_in_one_line(cause)}). Try again."
    return None


@contextmanager
def talking_to_hub(action: str) -> Iterator[None]:
    try:
        yield
    except (DravidaError, MemoryError):
        raise
    except Exception as error:  # the HTTP client's and the storage client's errors share no base with the Hub's own
        # A rejected card is a ValueError that lists the faults, raised over a bare 400.
        reason = None if type(error) is ValueError else hub_reason(error)
        raise DravidaError(f"Could not {action}: {reason or _in_one_line(error)}") from error

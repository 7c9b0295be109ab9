"""An exception for each way in which a call can fail."""

from typing import Any


class Error(Exception):
    """`kind` is the protocol's word for it, and `param` names the param to blame, if one is."""

    kind = "internal"
    param: str | None = None


class InvalidParams(Error, ValueError):
    kind = "invalid_params"


class NotFound(Error, LookupError):
    kind = "not_found"


class Exists(Error):
    kind = "exists"


class Limit(Error):
    kind = "limit"


class Denied(Error):
    kind = "denied"


class Busy(Error):
    kind = "busy"


class StoreUnavailable(Error):
    """Saving is failing, so the change was not made."""

    kind = "store_unavailable"


class NotSaved(Error):
    """The change was made, but is not on disk yet."""

    kind = "not_saved"


class Unreachable(Error, ConnectionError):
    """The daemon did not answer in time. Nothing was changed."""

    kind = "unreachable"


class OutcomeUnknown(Error, ConnectionError):
    """The request was sent, but no answer came. It may or may not have taken effect."""

    kind = "outcome_unknown"


class JobFailed(Error):
    """A job that was waited for did not succeed. `reason` says how, and `result` is its last."""

    kind = "job_failed"

    def __init__(self, name: str, reason: str, result: Any = None) -> None:
        super().__init__(name, reason, result)
        self.name, self.reason, self.result = name, reason, result

    def __str__(self) -> str:
        return f"the job of {self.name!r} did not succeed: {self.reason}"


class BulkError(Error):
    """Some of many sets failed. `outcomes` has the result or the Error of each, in order."""

    kind = "bulk"

    def __init__(self, outcomes: list[Any]) -> None:
        super().__init__(outcomes)
        self.outcomes = outcomes

    def __str__(self) -> str:
        errors = [each for each in self.outcomes if isinstance(each, Exception)]
        return f"{len(errors)} of {len(self.outcomes)} sets failed, the first with: {errors[0]}"


_BY_KIND = {each.kind: each for each in (InvalidParams, NotFound, Exists, Limit, Denied, Busy,
                                         StoreUnavailable, NotSaved)}


def from_reply(reply: dict[str, Any]) -> Error:
    data = reply.get("data", {})
    error = _BY_KIND.get(data.get("kind"), Error)(reply["message"])
    error.kind, error.param = data.get("kind", error.kind), data.get("param")
    return error

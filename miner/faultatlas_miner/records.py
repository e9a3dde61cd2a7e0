"""What flows between the stages. Times are UTC, without a zone."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

Language = Literal["python", "cpp"]
Role = Literal["raised", "op_creation", "native"]
Origin = Literal["framework", "library", "user"]
ScriptForm = Literal["fenced", "indented", "session", "plain"]
Form = Literal["exception", "abort", "signal", "exit", "build", "log", "stack"]
"""How a failure was reported. `abort` is native code giving up with a message, and `stack` has no error at all."""
Part = Literal["title", "body", "comment"]


@dataclass(frozen=True, slots=True)
class Comment:
    body: str
    author: str | None = None
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Issue:
    body: str
    title: str = ""
    repo: str | None = None
    number: int | None = None
    path: str | None = None
    """Where an issue with no number was read from."""
    author: str | None = None
    state: str | None = None
    labels: tuple[str, ...] = ()
    created_at: datetime | None = None
    updated_at: datetime | None = None
    closed_at: datetime | None = None
    url: str | None = None
    comments: tuple[Comment, ...] | None = None
    """None when the source does not say, which is not the same as having none."""
    unsaid: tuple[str, ...] = field(default=(), compare=False)
    """The other fields that the source has no column for."""

    @property
    def key(self) -> str:
        """`owner/repo#7`, or the path of an issue with no number. GitHub ignores letter case, and so does this."""
        if self.number is None:
            return self.path or ""
        return f"{(self.repo or '').lower()}#{self.number}"

    def completed_by(self, earlier: "Issue") -> "Issue":
        """With what an earlier row says where this one is silent."""
        return replace(
            self,
            comments=earlier.comments if self.comments is None else self.comments,
            unsaid=tuple(name for name in self.unsaid if name in earlier.unsaid),
            **{name: getattr(earlier, name) for name in self.unsaid},
        )


class Frame(NamedTuple):
    """One call. A tuple, because a large tracker holds millions."""

    language: Language
    function: str | None
    file: str | None
    """The source file; for a native frame without one, the shared library."""
    line: int | None
    code: str | None = None
    """The source line that a Python traceback shows."""
    origin: Origin = "user"
    role: Role = "raised"
    stack: int = 0
    """Which of the failure's stacks this frame is in, counted from 0."""
    page_offset: int | None = None
    """The last 12 bits of a native frame's address, which are the same in every run of one build."""


@dataclass(frozen=True, slots=True)
class Failure:
    """One event: an error with all the stacks that were printed for it."""

    form: Form = "exception"
    exception: str | None = None
    error_code: str | None = None
    operator: str | None = None
    """Only when the text names it."""
    inferred_operator: str | None = None
    message: str | None = None
    hint: str | None = None
    check: str | None = None
    """The condition that did not hold, without the values."""
    source_file: str | None = None
    source_path: str | None = None
    source_line: int | None = None
    vendor: str | None = None
    vendor_code: int | None = None
    cause: str | None = None
    """The kernel assertion behind a generic CUDA error."""
    followed_by: tuple[str, ...] = ()
    """The later errors of a chain, as `Exception: message`."""
    frames: tuple[Frame, ...] = ()
    """Innermost first within each stack; the root cause's stacks come first."""
    part: Part = "body"
    comment: int | None = None
    """The index of the comment, when `part` is one."""
    start: int = 0
    end: int = 0
    """With `start`, the span in that part's text."""
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Environment:
    framework_version: str | None = None
    python_version: str | None = None
    cuda_version: str | None = None
    cudnn_version: str | None = None
    os: str | None = None
    gpu: str | None = None


@dataclass(frozen=True, slots=True)
class Script:
    """Code from an issue that could be a repro. It is untrusted, and may not even compile."""

    code: str
    """A session's prompts and output are already removed."""
    form: ScriptForm
    comment: int | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """What the thread says about another issue or a pull request."""

    relation: Literal["duplicate", "fix"]
    target: str
    """As an issue key: `owner/repo#7`."""


@dataclass(frozen=True, slots=True)
class ParsedIssue:
    failures: tuple[Failure, ...]
    environment: Environment
    scripts: tuple[Script, ...]
    links: tuple[Link, ...]
    screenshot_only: bool

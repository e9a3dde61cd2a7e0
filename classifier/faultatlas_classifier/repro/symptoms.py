"""Reading what one attempt's output shows."""

import ast
import re
import signal
from functools import lru_cache

from faultatlas_classifier.repro.preparing import parse, without_comments
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.sandbox.harness import SCRIPT
from faultatlas_classifier.repro.sandbox.launcher import Attempt
from faultatlas_classifier.signatures import main_failure
from faultatlas_miner.parse.failures import parse_failures
from faultatlas_miner.profiles import Profile
from faultatlas_miner.records import Failure

# These come from the sandbox. They would be the same with any script, so they reproduce nobody's report.
_CONFINED = re.compile(
    r"name resolution|Name or service not known|Network is unreachable|Download from \S+ failed|Read-only file system"
    r"|No space left on device|EOF when reading a line|can't start new thread|\[Errno (11|38)\]"
)
_OF_THE_HOST = re.compile(
    r"\b(?:is_available|device_count)\(|is_compiled_with|__version__|\bversion\.|\bos\.(?:environ|getenv)"
    r"|\bsys\.(?:platform|version|argv)"
)
_OF_A_FILE = re.compile(r"\b(?:exists|is_?file|is_?dir)\(")
_WRITES = re.compile(r"(?:save|export|dump|write|mkdir|makedirs)\w*\(")
_LACKING = re.compile(
    r"^(Import|ModuleNotFound|Name|Syntax|Indentation|Tab|FileNotFound)Error\b"
    r"|^AttributeError: (module |type object |'(\w+\.)*(Tensor|Variable|Value|VarBase|\w*Config)' object)"
    r"|^TypeError: .*unexpected keyword argument"
    r"|No such file or directory|Cannot open file|(?i:\b(file|path|directory)\b.{0,200} not exist)"
)
_ON_A_GPU = re.compile(r"(?i)\bcu(da|dnn|blas|solver|fft|sparse)|\bgpu|\bnccl|\.cuh?\b|\.cu\.")
_SIGNALS = {member.value: member.name for member in signal.Signals}


def failures_of(attempt: Attempt, profile: Profile) -> tuple[Failure, ...]:
    """The failures in the output, the one that ended the script first."""
    return _failures_in(attempt.output, _SIGNALS.get(-(attempt.status or 0)), profile)


# A script's attempts differ in their time, and seldom in their output.
@lru_cache(maxsize=4096)
def _failures_in(output: str, killer: str | None, profile: Profile) -> tuple[Failure, ...]:
    failures = parse_failures(output, profile)
    if killer and killer != "SIGABRT":
        # Not every framework prints a report when it crashes. An abort is different: it follows the real error.
        crash = next((failure for failure in failures if failure.exception == killer), Failure(exception=killer))
        return (crash, *(failure for failure in failures if failure is not crash))
    if not failures:
        return (Failure(exception=killer),) if killer else ()
    fatal = [failure for failure in failures if any(frame.file == SCRIPT for frame in failure.frames)]
    main = fatal[-1] if fatal else failures[main_failure(failures, profile)]
    return (main, *(failure for failure in failures if failure is not main))


def headline(failure: Failure) -> str:
    """A failure in one line."""
    code = f"({failure.error_code}) " if failure.error_code else ""
    message = " ".join(f"{code}{failure.cause or failure.message or ''}".split())
    return ": ".join(filter(None, (failure.exception, message)))


def is_crash(failure: Failure) -> bool:
    return failure.exception in _SIGNALS.values()


def is_confinement(failure: Failure, module: str) -> bool:
    """Whether the sandbox, or a package that is deliberately not installed, is all that went wrong."""
    text = " ".join((headline(failure), *failure.followed_by))
    missing = re.search(r"No module named '?(\w+)", text)
    return bool(_CONFINED.search(text)) or (missing is not None and missing[1] != module)


def misses_its_host(failure: Failure, code: str) -> bool:
    """Whether the script asked for a variable, file, release or device of its author's, before its real check."""
    line = next((frame.code or "" for frame in failure.frames[:2] if frame.file == SCRIPT), "")
    if failure.exception == "KeyError":
        return "environ[" in line and failure.frames[0].file != SCRIPT
    tree = parse(line) if failure.exception == "AssertionError" else None
    asked = "".join(ast.unparse(node.test) for node in (tree.body if tree else ()) if isinstance(node, ast.Assert))
    return bool(_OF_THE_HOST.search(asked) or (_OF_A_FILE.search(asked) and not _WRITES.search(code)))


def is_lack(failure: Failure) -> bool:
    """Whether the script asked for an API or a file that is not there."""
    return bool(_LACKING.search(headline(failure)[:1000]))


def is_failed_check(failure: Failure) -> bool:
    """Whether the script's own assertion failed, which is how a repro shows a wrong result."""
    # A framework's own argument checks are often assertions too, but its helpers for tests only compare.
    checkers = [
        frame for frame in failure.frames if frame.origin == "framework" and "testing" not in (frame.file or "")
    ]
    return failure.exception == "AssertionError" and not checkers and any(f.file == SCRIPT for f in failure.frames)


def is_defect(failure: Failure, recipe: Recipe) -> bool:
    """Whether nobody could have meant this: a crash, something unimplemented or a wrong result."""
    return is_crash(failure) or is_failed_check(failure) or bool(recipe.patterns.defect.search(headline(failure)))


def is_recited(failure: Failure, code: str) -> bool:
    """Whether an error of the framework's is only quoted by the script, which prints or raises the text itself."""
    opening = " ".join((failure.message or "").split())[:40]
    claims_framework = failure.error_code or failure.source_file or any(f.origin == "framework" for f in failure.frames)
    return bool(claims_framework) and len(opening) >= 20 and opening in " ".join(without_comments(code).split())


def happened_on_a_gpu(failure: Failure) -> bool:
    places = (failure.vendor, failure.source_path, failure.source_file, failure.cause, failure.message)
    functions = (frame.function for frame in failure.frames if frame.language == "cpp")
    return bool(_ON_A_GPU.search(" ".join(filter(None, places)))) or any("GPUContext" in (f or "") for f in functions)

"""Native code that gives up: failed checks and assertions, signals, and exit statuses."""

import re
from collections.abc import Sequence

from faultatlas_miner.parse.dialects.exceptions import is_mention
from faultatlas_miner.parse.tokens import Alarm, AlarmKind, Reader, Rule, Token, line_before, number

_SIGNALS = {
    "SIGSEGV": r"[Ss]egmentation [Ff]ault|段错误|SEGV|0[xX][Cc]0000005|-1073741819|3221225477"
    r"|[Aa]ccess violation|signal 11\b",
    "SIGILL": r"[Ii]llegal (?:hardware )?instruction|非法指令|\bILL\b|0[xX][Cc]000001[Dd]|-1073741795|signal 4\b",
    "SIGFPE": r"Erroneous arithmetic|[Ff]loating point exception|浮点数例外|\bFPE\b|0[xX][Cc]0000094|signal 8\b",
    "SIGABRT": r"Process abort|Abort(?:ed| trap)|已放弃|已中止|ABRT|signal 6\b",
    "SIGBUS": r"undefined portion of a memory|[Bb]us error|总线错误|signal 7\b",
    "SIGTERM": r"Termination signal|signal 15\b",
    "SIGKILL": r"Killed|已杀死|signal 9\b",
}
_SIGNAL = re.compile("|".join([r"\bSIG[A-Z]{3,4}\b", *(f"(?P<{name}>{words})" for name, words in _SIGNALS.items())]))
_EXIT_CODES = {4: "SIGILL", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV", 15: "SIGTERM"}
_SHELL_WORDS = (
    *("Segmentation fault", "Illegal instruction", "Floating point exception", "Bus error", "Aborted", "Abort trap"),
    *("Killed", "段错误", "非法指令", "浮点数例外", "总线错误", "已放弃", "已中止", "已杀死"),
    *("segmentation fault", "illegal hardware instruction"),
)
_WHERE = r"(?P<path>[^\s:\[\]]{1,300}):(?P<line>\d{1,7})"
_LOGGED_AT = re.compile(rf"{_WHERE}(?: \w+)?\] *$")
_ASSERTED_AT = re.compile(r"(?P<path>(?:[A-Z]:)?[^\s:]{1,300}\.\w{1,3}):(?P<line>\d{1,7})\b")
_REPORTED = re.compile(r"(?:\d{3} |zsh: |\]\s+\d+ |提示|显示|输出|报错?|\b(?:prints|says))[ :：了]*[`\"“「]?$")
_GLOG = r"(?:\d{4,8} \d\d:\d\d:[\d.]{2,20} +\d+ |\s+\d\d?/ ?\d\d? +[\d: .]{5,14} | )"


def signal_in(text: str) -> str | None:
    """The signal that a message names or describes."""
    found = _SIGNAL.search(text)
    return found and (found.lastgroup or found[0])


def _signal(kind: AlarmKind) -> Reader:
    def read(found: re.Match[str]) -> Sequence[Token]:
        if is_mention(found.string, found.start()):
            return ()
        message = found.groupdict().get("message") or found[0]
        signal = signal_in(message)
        return (Alarm(*found.span(), kind if signal else "abort", signal, " ".join(message.split())),)

    return read


def _read_shell(found: re.Match[str]) -> Sequence[Token]:
    """Without `(core dumped)`, only its place on the line tells a shell's words from a person's."""
    before = line_before(found.string, found.start())
    alone = not before.strip(' \t`*"') and found.string[found.end() : found.end() + 4].lstrip('` *"。')[:1] in "\n"
    return _signal("exit")(found) if found["dumped"] or alone or _REPORTED.search(before[-24:]) else ()


def _read_handlers_words(found: re.Match[str]) -> Sequence[Token]:
    """A signal handler's sentence, quoted without the error's name."""
    named = "Error" in found.string[max(0, found.start() - 20) : found.start()]
    return () if named else _signal("signal")(found)


def _read_exit_code(found: re.Match[str]) -> Sequence[Token]:
    code = int(found["code"])
    signal = signal_in(found[0]) or _EXIT_CODES.get(-code if code < 0 else code - 128)
    return (Alarm(*found.span(), "exit", signal, found[0]),) if signal or abs(code) > 1 << 29 else ()


def _logged(kind: AlarmKind) -> Reader:
    def read(found: re.Match[str]) -> Sequence[Token]:
        # Threads glue their lines together, so a letter before it matters only where no timestamp follows.
        if found.string[found.start() - 1].isalnum() and not found[0][1].isdigit():
            return ()
        return (Alarm(*found.span(), kind, None, None, found["path"], int(found["line"])),)

    return read


def _read_check(found: re.Match[str]) -> Sequence[Token]:
    text, start = found.string, found.start()
    before = line_before(text, start)
    if is_mention(text, start) or re.search(r"(?:^|\s)[IW][\d ]", before):
        return ()
    where = _LOGGED_AT.search(before)
    return (Alarm(start, start, "abort", None, None, where and where["path"], number(where and where["line"])),)


def _read_assertion(found: re.Match[str]) -> Sequence[Token]:
    before = line_before(found.string, found.start(), 600)
    where = _ASSERTED_AT.search(before.rpartition(" failed.")[2])
    on_device = "block: [" in before or bool(
        where and where["path"].endswith((".cu", ".cuh", ".h")) and ": " not in before[-3:]
    )
    kind: AlarmKind = "cause" if on_device else "abort"
    return (
        Alarm(found.start(), found.start(), kind, None, None, where and where["path"], number(where and where["line"])),
    )


def _read_abort(found: re.Match[str]) -> Sequence[Token]:
    return () if is_mention(found.string, found.start()) else (Alarm(*found.span(), "abort", None, found["message"]),)


_HEAP = (
    r"(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): [a-z][\w ()-]{5,60}"
    r"|double free or corruption(?: \([!\w]+\))?|corrupted (?:size vs\. prev_size|double-linked list)"
)

RULES = (
    Rule(
        ("F0", "F1", "F2", "[F ", "F tensorflow/", "F ./", "F external/"),
        rf"\[?F{_GLOG}{_WHERE}(?: \S+)?\] ?",
        _logged("abort"),
    ),
    Rule(("E0", "E1", "E2", "E tensorflow/"), rf"E{_GLOG}{_WHERE}\] ?", _logged("log")),
    Rule(("Check failed: ",), "Check failed: ", _read_check),
    Rule(("Assertion `", "Assertion '", "Assertion "), r"Assertion [`'‘]?[^\n]{1,300}? failed\.", _read_assertion),
    Rule(
        ("Error: ", "Exception: "),
        rf"(?:Error|Exception): (?:[A-Z]:)?{_WHERE} (?=Assertion )",
        lambda found: (Alarm(*found.span(), "cause", None, None, found["path"], int(found["line"])),),
    ),
    Rule(("Assertion failed: ",), r"(?P<message>Assertion failed: \([^\n]{1,400})", _read_abort),
    Rule(("Abort message: ",), r"Abort message: '(?![\[F]|terminating)(?P<message>[^\n]{1,600}?)'?(?=\n)", _read_abort),
    Rule(
        ("Error in `", "Error in '", "glibc detected"),
        r"(?:Error in [`'][^\n]{1,300}?'|glibc detected \*\*\* [^\n:]{0,300}): (?P<message>[^\n*]{1,200}?)"
        r"(?:: 0x\w+)? \*\*\*",
        _read_abort,
    ),
    Rule(
        (
            "free(): ",
            "malloc(): ",
            "realloc(): ",
            "munmap_chunk(): ",
            "malloc_consolidate(): ",
            "double free or",
            "corrupted ",
        ),
        f"(?P<message>{_HEAP})",
        _read_abort,
    ),
    Rule(("stack smashing detected",), "(?P<message>stack smashing detected)", _read_abort),
    Rule(
        ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "ERROR: UndefinedBehaviorSanitizer"),
        r"ERROR: (?P<message>\w+Sanitizer: [^\n]{1,200}?)(?= \(pc | at pc |\n)",
        _signal("signal"),
    ),
    Rule(
        ("*** SIG", "SIG"),
        r"(?:\*\*\* )?(?P<message>SIG[A-Z]{3,4} (?:\(@0x\w+\) )?received (?:by PID|at time)[^*;\n]{0,120})",
        _signal("signal"),
    ),
    Rule(
        ("Program received", "Program terminated", "received signal ", "Received signal "),
        r"(?:Program )?(?:[Rr]eceived|terminated with) signal (?:SIG(?!INT|TRAP)[A-Z]+|\d\d?)"
        r"(?:, [A-Z][a-z ]{3,30}\.)?",
        _signal("signal"),
    ),
    Rule(
        ("Fatal signal ", "signal "),
        r"(?:Fatal )?signal \d\d? \(SIG[A-Z]+\)(?:, code -?\d+(?: \(\w+\))?(?:, fault addr \S+)?|(?= at ))",
        _signal("signal"),
    ),
    Rule(("Exception Type: ",), r"Exception Type: +(?P<message>EXC_\w+ \(SIG[A-Z]+\))", _signal("signal")),
    Rule(
        ("Fatal Python error: ", "Windows fatal exception: "),
        r"(?:Fatal Python error|Windows fatal exception): [^\n]{1,200}?(?= Current thread| Thread 0x|\n)",
        _signal("signal"),
    ),
    Rule(
        ("Segmentation fault", "Illegal instruction", "Process abort signal", "Erroneous arithmetic operation"),
        r"[A-Za-z ]{18,30}?`? is detected by the operating system\.?",
        _read_handlers_words,
    ),
    Rule(
        _SHELL_WORDS,
        rf"(?:{'|'.join(_SHELL_WORDS)})(?P<dumped>: \d\d?\b| *[(（](?:core dumped|核心已转储|吐核)[)）])?",
        _read_shell,
    ),
    Rule(
        (
            "Process finished with",
            "进程已结束",
            "exit code",
            "Exit code",
            "exited with code",
            "exitcode",
            "退出代码",
            "退出码",
            "返回值为",
        ),
        r"(?:Process finished with |进程已结束[,，] ?)?(?:[Ee]xit ?code|exited with code|退出代码为?"
        r"|退出码为?|返回值为)[ :：=]{0,4}(?P<code>-?\d{1,10})(?: ?\([^()\n]{1,60}\))?",
        _read_exit_code,
    ),
    Rule(("-10737418", "-10737417"), r"-1073741(?:819|795) ?\(0x\w{8}\)", _signal("exit")),
    Rule(("0xC0000005",), r"0xC0000005(?:[:：] ?[^\n]{1,60}|(?<=\(0xC0000005)(?=\)))", _signal("exit")),
)

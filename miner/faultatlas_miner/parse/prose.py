"""Where an error that stands inside a sentence ends, and the reporter's words go on."""

import re

_CLOSERS = {"`": "`", '"': '"', "“": "”", "*": "*", "「": "」", "【": "】"}
_QUOTED = re.compile(r'(?>(?: "[^" ][^"]*+"|[^"])*)')
_INTO_CHINESE = re.compile(r"(?<=[A-Za-z0-9.)\]'!])[ `]{0,3}[,，。；？！（]?(?=[\u4e00-\u9fff])|[，。？]\s*$")
_ENDS_IN_CHINESE = re.compile(r"[\u4e00-\u9fff]{2}[^\s/\\'\"]*$")
# A program says "please" and "you", but it does not speak of itself, ask for help or thank anyone.
_INTO_ENGLISH = re.compile(
    r" (?:(?:(?:and|but|so|when|whenever|while|after|if|because|which|And|But|So|When|However,?) )?"
    r"(?:I(?:['’](?:m|ve|d)| am| have| had| do| don['’]t| did| was| can| get| got| also| think| use| run| ran| try"
    r"| [a-z]{2,12}ed)\b|[Ww]e (?:get|got|tried) th)"
    r"|(?:Can|Could|Does|Has|Did) (?:some|any)(?:one|body)|(?:Can|Could) you (?:please )?(?:help|tell)"
    r"|Any (?:idea|help|suggestion|advice|hint)|How (?:(?:do|can|should) (?:I|we)|to (?:fix|solve|resolve))"
    r"|What (?:should|can|am) I|Is (?:this|it) (?:a bug|expected)|(?:Please|Pls) help|Thanks\b|Thank you|My [a-z])"
)
# Python's own messages end without a full stop, so only knowing them shows where.
_PYTHONS = re.compile(
    r"(?:has no attribute '\w+'|name '\w+' is not defined|(?:list|tuple|string) index out of range"
    r"|object is not (?:callable|iterable|subscriptable)|division by zero|to unpack \(expected [^()]{1,30}\))"
    r"(?= (?:[A-Z][a-z]* |and |but |when |while |after |on |in |at |from ))"
)


def within_quotes(line: str, before: str) -> str:
    """The part of a line that lies inside the quotation that was opened in `before`, if one was."""
    closer = _CLOSERS.get(before[-1:]) or _unclosed(before)
    if closer == "`":
        return _before_backtick(line)
    if closer == '"' and (quoted := _QUOTED.match(line)):
        return quoted[0]
    return line.partition(closer)[0] if closer else line


def without_prose(line: str, before: str) -> str:
    """An error inside a sentence ends where its quotation does, or where the reporter takes over."""
    if before.count("'") % 2 and line.count("'") % 2:
        line = line.removesuffix("'")
    if before[-1:] not in _CLOSERS and before.count("`") % 2:
        line = _before_backtick(line)
    line = _before_chinese(within_quotes(line, before))
    if before.strip():
        if own := _PYTHONS.search(line, 0, 200):
            return line[: own.end()]
        if english := _INTO_ENGLISH.search(line):
            return line[: english.start()].rstrip(",")
    return line


def _unclosed(before: str) -> str | None:
    openers = "" if before.isascii() else "“「【"
    return next((_CLOSERS[mark] for mark in openers if before.rfind(mark) > before.rfind(_CLOSERS[mark])), None)


def _before_backtick(line: str) -> str:
    """The last one closes the quotation, since messages have backticks of their own."""
    return line.rpartition("`")[0] if "`" in line else line


def _before_chinese(line: str) -> str:
    """Chinese in a path, in a quoted name or from a localised system belongs to the message."""
    for prose in () if line.isascii() else _INTO_CHINESE.finditer(line):
        head = line[: prose.start()]
        if _ENDS_IN_CHINESE.search(head):
            break
        words = head.split()
        in_path = not words or (not prose[0] and ("/" in words[-1] or "\\" in words[-1]))
        if not in_path and head.count("'") % 2 == 0 and (len(words) > 2 or prose[0].strip()):
            return head
    return line

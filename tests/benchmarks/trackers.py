"""Trackers of any size, made from real issues."""

import json
import re
import zlib
from datetime import datetime, timedelta
from functools import cache
from itertools import count, islice

ERROR_LINE = re.compile(r"(?:Error|error|Exception|failed|ERROR): .+")
LAST_DAY = datetime(2026, 9, 20)


def varied(text, copy):
    """Each copy has its own words in place of a third of the errors', so that its signatures are new ones."""

    @cache
    def spelling(word):
        return word + "qzxjkvwyb"[copy % 9] * (1 + copy // 9) if zlib.crc32(f"{word}{copy}".encode()) % 3 == 0 else word

    def vary(line):
        head, _, message = line[0].partition(": ")
        return f"{head}: {re.sub(r'[a-z]{4,}', lambda word: spelling(word[0]), message)}"

    return ERROR_LINE.sub(vary, text) if copy else text


def write_tracker(path, issues, size, first_copy=0):
    """Every issue gets an author and a date in three years, so that all take part in the weekly figures."""
    copies = ((copy, issue) for copy in count(first_copy) for issue in issues)
    with path.open("w") as file:
        for copy, issue in islice(copies, size):
            number = issue.number + copy * 10**6
            chance = zlib.crc32(str(number).encode())
            row = {"repo": issue.repo, "number": number, "title": issue.title, "author": f"user{chance % 15_000}"}
            row["created_at"] = str(LAST_DAY - timedelta(hours=chance % (3 * 365 * 24)))
            print(json.dumps(row | {"body": varied(issue.body, copy)}), file=file)
    return path

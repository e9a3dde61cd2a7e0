"""Run by parse_speed.py in ClusterFuzz's own environment: the CPU seconds that its StackParser takes on each text."""

import json
import signal
import sys
import time
from contextlib import suppress

from clusterfuzz._internal.metrics import logs
from clusterfuzz.stacktraces import StackParser

# Its error log wants Google Cloud, and is no part of parsing.
logs.log_error = lambda *arguments, **options: None


class Overdue(BaseException):
    """Not an Exception, which the parser might swallow."""


def stop(*_):
    raise Overdue


signal.signal(signal.SIGVTALRM, stop)
parser = StackParser()
parser.parse("warm up")
seconds = []
for text in json.load(sys.stdin):
    start = time.process_time()
    with suppress(Overdue):
        signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[1]))
        parser.parse(text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    seconds.append(time.process_time() - start)
print(json.dumps(seconds))

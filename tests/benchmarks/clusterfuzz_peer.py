"""Run by parse_speed.py in ClusterFuzz's own environment: the CPU seconds that its StackParser takes on some texts."""

import json
import sys
import time

from clusterfuzz._internal.metrics import logs
from clusterfuzz.stacktraces import StackParser

# Its error log wants Google Cloud, and is no part of parsing.
logs.log_error = lambda *arguments, **options: None

texts = json.load(sys.stdin)
parser = StackParser()
parser.parse("warm up")
start = time.process_time()
for text in texts:
    parser.parse(text)
print(time.process_time() - start)

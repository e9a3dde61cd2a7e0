"""Run by parse_speed.py in ClusterFuzz's own environment: the CPU seconds that its StackParser takes on some texts."""

import json
import sys
import time

from clusterfuzz.stacktraces import StackParser

texts = json.load(sys.stdin)
parser = StackParser()
parser.parse("warm up")
start = time.process_time()
for text in texts:
    parser.parse(text)
print(time.process_time() - start)

"""Run the catalogue on real releases, and rewrite the bundled wordings."""

import gzip
import json

from data.wordings.running import failed_trials
from data.wordings.selection import rows, samples
from faultatlas_classifier.mistakes import WORDINGS
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.profiles import Profiles

profile = Profiles().get("paddle")
found = samples(failed_trials(Workspace.from_environment().cache), profile)
lines = [json.dumps(row) for row in rows(found, profile)]
target = WORDINGS / "paddle.jsonl.gz"
target.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
print(f"{len(lines)} wordings from {len(found)} failed runs are in {target}")

"""`faultatlas classify` beside the most accurate baseline: TF-IDF of message and frames, with average linkage.

    python -m tests.benchmarks.cluster_speed ISSUES

Each runs in a new process. The baseline is handed one line of text per failure, stores nothing, and finds no kinds or
titles. `classify` is timed whole, and again from its stored signatures, which is the nearer match to that work.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_flows.workspace import Workspace
from tests.benchmarks.measuring import measure
from tests.github.comparing import rows
from tests.github.fixtures import FAULTATLAS

TEXTS = """
SELECT concat_ws(' ', exception, regexp_replace(message, '[0-9]+', '', 'g'), string_agg(function, ' '))
FROM failures LEFT JOIN frames USING (issue_key, failure) GROUP BY issue_key, failure, exception, message
"""
BASELINE = """
import json, sys
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances
distances = cosine_distances(TfidfVectorizer().fit_transform(json.load(open(sys.argv[1]))))
AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=0.4).fit(distances)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("issues", type=Path)
    issues = parser.parse_args().issues
    with TemporaryDirectory() as home:
        environment, texts = os.environ | {"FAULTATLAS_HOME": home}, Path(home, "texts.json")
        subprocess.run([FAULTATLAS, "import", issues], env=environment, check=True, capture_output=True)
        texts.write_text(json.dumps(found := [text for (text,) in rows(Workspace(Path(home)).store, TEXTS)]))
        ours = measure([FAULTATLAS, "classify"], environment)
        rows(Workspace(Path(home)).store, "DELETE FROM classified; DELETE FROM refreshed")
        again = measure([FAULTATLAS, "classify"], environment)
        # Much of its time goes into getting memory, which a second run may find ready.
        theirs = min(measure([sys.executable, "-c", BASELINE, texts], environment) for _ in range(3))
    print(f"{len(found):,} failures. Baseline, best of three: {theirs}")
    for name, cost in (("classify", ours), ("classify from signatures", again)):
        print(f"{name}: {cost}, ratio {theirs.seconds / cost.seconds:.1f}")


if __name__ == "__main__":
    main()

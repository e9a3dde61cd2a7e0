"""Every benchmark, on a file of real issues from one repository. It takes about 35 minutes on two cores.

    python -m tests.benchmarks ISSUES [PART...]

Each part is also a module, with options of its own.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from faultatlas_data import sample


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("issues", type=Path)
    parser.add_argument("parts", nargs="*")
    options = parser.parse_args()
    parts = {
        "features": [options.issues],
        "parse_speed": [options.issues],
        "cluster_speed": [options.issues],
        "repro_rate": [sample.ISSUES],
        "sync_requests": [options.issues],
        "bot_deliveries": [options.issues],
        "wording_holdout": [],
    }
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(parts)}")
    failed = False
    for name in options.parts or parts:
        print(f"\n## {name}\n", flush=True)
        failed |= bool(subprocess.run([sys.executable, "-m", f"{__package__}.{name}", *parts[name]]).returncode)
    sys.exit(failed)


if __name__ == "__main__":
    main()

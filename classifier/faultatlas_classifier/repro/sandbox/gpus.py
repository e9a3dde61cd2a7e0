"""Finding this host's NVIDIA GPUs."""

import csv
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

DEVICES = Path("/dev")
DRIVER_CARDS = Path("/proc/driver/nvidia/gpus")


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    driver: str
    capability: str
    """The compute capability, such as `9.0`."""
    nodes: tuple[Path, ...]
    """This card's device file, then those that every CUDA program needs."""


def find_gpus() -> list[Gpu]:
    """The cards that `nvidia-smi` lists, narrowed and ordered by `CUDA_VISIBLE_DEVICES`."""
    tool = shutil.which("nvidia-smi")
    if tool is None:
        return []
    query = [tool, "--query-gpu=index,uuid,name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        listing = subprocess.run(query, capture_output=True, text=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        # The tool is often installed where no card or driver is.
        return []
    rows = [row for row in csv.reader(listing.splitlines(), skipinitialspace=True) if len(row) == 5]
    cards = {
        index: Gpu(uuid, name, driver, capability, _nodes(index, uuid))
        for index, uuid, name, driver, capability in rows
    }
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return list(cards.values())
    wanted = dict.fromkeys(entry.strip() for entry in visible.split(",") if entry.strip())
    return [card for entry in wanted for index, card in cards.items() if entry == index or card.uuid.startswith(entry)]


def _nodes(index: str, uuid: str) -> tuple[Path, ...]:
    # A card's index is not always the number in its device file's name, least of all in a container.
    minor = index
    for card in DRIVER_CARDS.glob("*/information"):
        information = card.read_text(errors="replace")
        if uuid in information and (found := re.search(r"Device Minor:\s*(\d+)", information)):
            minor = found[1]
    return tuple(DEVICES / name for name in (f"nvidia{minor}", "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools"))

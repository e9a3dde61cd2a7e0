"""A damaged paste gives the same failure as the clean one."""

import random
import re

import pytest

from faultatlas_miner.parse.failures import parse_failures
from tests import damage, goldens

CLEAN = (
    *("short_form", "three_banners", "callstacks", "out_of_memory", "in_user_code", "signal_with_stack"),
    *("dy2static_marked", "reader_after_queue", "worker_reraised", "kernel_assertion_old", "glog_signal"),
    *("windows_without_frames", "import_hidden_by_name_error", "ipython_new", "check_error_with_label"),
)
SEEDS = range(60)


def log_of(name):
    text = goldens.text_of(next(path for path in goldens.FILES if path.stem == name))
    fenced = re.search(r"```\w*\n(.*?)\n```", text, re.S)
    return fenced[1] if fenced else text.strip("\n")


def essence(failure):
    """What no damage may change. Markdown does eat underscores and backticks."""
    frames = [(frame.language, frame.role, frame.line, (frame.function or "").strip("_")) for frame in failure.frames]
    words = re.sub(r"[\W_]", "", failure.message or "")[:24]
    return (
        failure.exception,
        failure.error_code,
        failure.operator,
        failure.source_file,
        failure.source_line,
        words,
        frames,
    )


@pytest.mark.parametrize("name", CLEAN)
def test_any_combination_of_damage(name, paddle):
    log = log_of(name)
    [clean] = parse_failures(log, paddle)
    for seed in SEEDS:
        text, names = damage.damaged(log, random.Random(f"{name} {seed}"))
        assert list(map(essence, parse_failures(text, paddle))) == [essence(clean)], (seed, names)


@pytest.mark.parametrize("name", CLEAN)
def test_hard_wrapping_with_double_spacing(name, paddle):
    log = log_of(name)
    [clean] = parse_failures(log, paddle)
    for seed in range(6):
        wrapped = damage.wrapped(log, random.Random(seed))
        [found] = parse_failures(wrapped.replace("\n", "\n\n"), paddle)
        assert essence(found) == essence(clean)
        assert found.message == parse_failures(wrapped, paddle)[0].message


@pytest.mark.parametrize("words", ["Can anyone help?", "I have no idea why.", "Thanks", "How to fix it"])
@pytest.mark.parametrize("name", CLEAN)
def test_english_after_a_flattened_log_is_not_its_message(name, words, paddle):
    log = log_of(name)
    [found] = parse_failures(f"It prints {' '.join(log.split())} {words}", paddle)
    assert found.message == parse_failures(log, paddle)[0].message


@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("name", [name for name in CLEAN if name not in ("ipython_new", "import_hidden_by_name_error")])
def test_ranks_that_print_in_step_without_a_prefix(name, ranks, paddle):
    log = log_of(name)
    text = "\n".join(line for line in log.split("\n") for _ in range(ranks))
    assert list(map(essence, parse_failures(text, paddle))) == list(map(essence, parse_failures(log, paddle)))


@pytest.mark.parametrize("name", CLEAN)
def test_a_cut_anywhere_invents_no_frames(name, paddle):
    log = log_of(name)
    known = {frame.line for frame in parse_failures(log, paddle)[0].frames}
    lines = log.split("\n")
    for cut in range(1, len(lines)):
        for part in (lines[:cut], lines[cut:]):
            assert {frame.line for f in parse_failures("\n".join(part), paddle) for frame in f.frames} <= known


@pytest.mark.parametrize("kind", [name for group in damage.GROUPS.values() for name in group])
def test_the_span_is_in_the_text_as_written(kind, paddle):
    change = next(group[kind] for group in damage.GROUPS.values() if kind in group)
    text = f"Before.\n\n{change(log_of('short_form'), random.Random(1))}\n\nAfter."
    [failure] = parse_failures(text, paddle)
    assert text[failure.start : failure.end].startswith("Traceback (most")
    assert text[failure.start : failure.end].endswith("error]")

import sys
from dataclasses import replace
from importlib.util import cache_from_source
from pathlib import Path

from faultatlas_classifier.repro.sandbox.interpreters import describe, precompile


def test_a_framework_without_bytecode_is_compiled_and_not_run(tmp_path):
    source = tmp_path / "toy" / "__init__.py"
    source.parent.mkdir()
    source.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    precompile(replace(describe(Path(sys.executable), "toy"), module=source.parent))
    assert Path(cache_from_source(source)).exists()
    assert not (tmp_path / "ran").exists()

"""Compiled kernels outlive the process. These tests edit a miniature engine between runs."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from recommender.engine.fingerprint import ENGINE

KERNEL = """
from recommender.engine.{module} import ANSWER
from recommender.engine.threads import kernel

@kernel
def answer():
    return ANSWER
"""
RUN = """
from recommender.engine import first, second
from recommender.engine.fingerprint import fingerprint
import json
answers = [first.answer(), second.answer()]
compiled = [module.__name__.split(".")[-1] for module in (first, second) if module.answer.stats.cache_misses]
print(json.dumps({"answers": answers, "compiled": compiled, "version": fingerprint()}))
"""


@pytest.fixture
def engine(tmp_path):
    engine = tmp_path / "recommender/engine"
    engine.mkdir(parents=True)
    (engine.parent / "__init__.py").touch()
    for name in ("__init__.py", "threads.py", "fingerprint.py", "kernel_cache.py"):
        shutil.copy(ENGINE / name, engine)
    (engine / "one.py").write_text("ANSWER = 1")
    (engine / "two.py").write_text("ANSWER = 2")
    (engine / "between.py").write_text("from recommender.engine import one\nANSWER = one.ANSWER")
    (engine / "first.py").write_text(KERNEL.format(module="between"))
    (engine / "second.py").write_text(KERNEL.format(module="two"))
    return engine


@pytest.fixture
def run(engine, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    return lambda: json.loads(subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=tmp_path, env=environment))


def test_an_edit_recompiles_only_the_kernels_that_could_depend_on_it(engine, run):
    before = run()
    assert (before["answers"], before["compiled"]) == ([1, 2], ["first", "second"])

    (engine / "one.py").write_text("ANSWER = 7")
    documented = KERNEL.format(module="two").replace("    return", '    """A docstring."""\n    return')
    (engine / "second.py").write_text("# A comment, which moves every line.\n" + documented)

    after = run()
    assert (after["answers"], after["compiled"]) == ([7, 2], ["first"])
    assert after["version"] != before["version"]


def test_only_our_own_kernels_that_nobody_has_used_for_a_week_are_pruned(run, tmp_path):
    run()
    cache = tmp_path / "cache"
    in_use = {folder.name for folder in cache.iterdir()}
    for name in ("kernels-old", "0123abcd/engine_5f", "89abcdef/another_program"):
        (cache / name).mkdir(parents=True)
    for folder in cache.iterdir():
        os.utime(folder, (0, time.time() - 8 * 86_400))
    (cache / "kernels-recent").mkdir()

    assert run()["compiled"] == []
    assert {folder.name for folder in cache.iterdir()} == in_use | {"kernels-recent", "89abcdef"}

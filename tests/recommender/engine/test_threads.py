"""Compiled kernels outlive the process, so an upgrade must not find the last version's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import recommender.engine

KERNEL = """
from recommender.engine.constant import ANSWER
from recommender.engine.threads import kernel

@kernel
def answer():
    return ANSWER
"""


def test_a_kernel_is_compiled_again_when_another_file_of_the_engine_changes(tmp_path):
    engine = tmp_path / "recommender/engine"
    engine.mkdir(parents=True)
    for name in ("__init__.py", "threads.py", "fingerprint.py"):
        shutil.copy(Path(recommender.engine.__file__).with_name(name), engine)
    (engine.parent / "__init__.py").touch()
    (engine / "asking.py").write_text(KERNEL)

    def answer_with(constant):
        (engine / "constant.py").write_text(f"ANSWER = {constant}")
        command = [sys.executable, "-c", "from recommender.engine.asking import answer; print(answer())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
        return int(subprocess.check_output(command, cwd=tmp_path, env=environment))

    assert [answer_with(1), answer_with(22)] == [1, 22]
    assert len(list((tmp_path / "kernels").rglob("*.nbi"))) == 2

"""A new site compiles its kernels on a miniature site, in two processes."""

import os
import subprocess
import sys

FIRST_PRECOMPUTE = """
import gc
import numpy as np
from benchmarks.generate import generate
from recommender.engine.compiling import compiling_meanwhile
from recommender.engine.model import train
from recommender.engine.panels import choose_panels
from recommender.engine.ranking import explain

def compiled_here():
    kernels = [one for one in gc.get_objects() if type(one).__name__ == "CPUDispatcher"]
    return {(one.__module__, one.__name__, signature) for one in kernels for signature in one.stats.cache_misses}

with compiling_meanwhile():
    data = generate(members=300, films=200, ratings=9000)
ahead = compiled_here()
model = train(data)
films, _ = choose_panels(model, data.marks, np.arange(300), limit=3)
explain(model.ranking, data.marks, films.films, just_rated=False, now=data.now)
assert compiled_here() == ahead, compiled_here() - ahead
names = {name for _, name, _ in ahead}
assert "_solve" in names and "_count_tile" not in names, names
"""


def test_the_miniature_site_leaves_nothing_for_a_real_one_to_compile(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    done = subprocess.run([sys.executable, "-c", FIRST_PRECOMPUTE], env=environment, capture_output=True, check=False)

    assert (done.returncode, done.stderr.decode()) == (0, "")

"""Installs the project as an operator would, outside the checkout, and uses `moviesite demo` and `moviesite serve`.

    .venv/bin/python .ci/check_install.py wheel|git PYTHON_VERSION [--oldest]

The wheel is built from the sdist, so that both are checked. `git` installs the last commit.
With DATABASE_URL set, the extras are installed too, and `serve` runs on that database.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

import httpx

PROJECT = Path(__file__).resolve().parent.parent
EXTRAS = ["postgres", "cluster"]
IMPORT_EVERYTHING = """
import importlib, pkgutil, moviesite, recommender
for package in (moviesite, recommender):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        needs_extra = module.name.endswith(".cluster") or ".db.postgresql." in module.name
        if not needs_extra and not module.name.endswith("__main__"):
            importlib.import_module(module.name)
"""


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def find_python(version):
    """From PATH or pyenv, or else from conda-forge."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]):
        if subprocess.run([python, "-c", "import ensurepip, sqlite3, ssl"], capture_output=True).returncode == 0:
            return python
    if not shutil.which("micromamba"):
        sys.exit(f"Python {version} is missing. Put python{version} or micromamba on PATH.")
    prefix = Path.cwd() / "python"
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", f"python={version}")
    return prefix / "bin/python"


def build_wheel():
    run(sys.executable, "-m", "hatchling", "build", "--target", "sdist", "--directory", Path.cwd(), cwd=PROJECT)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", *Path.cwd().glob("*.tar.gz"))
    [wheel] = Path.cwd().glob("*.whl")
    return wheel.as_uri()


def oldest_versions():
    """A constraints file that pins each dependency to the lower bound that the project declares."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = [
        *project["dependencies"],
        *(line for extra in EXTRAS for line in project["optional-dependencies"][extra]),
    ]
    pins = Path("oldest.txt")
    pins.write_text("\n".join(re.sub(r"(\[.*\])?>=([\d.]+).*", r"==\2", line) for line in declared))
    return pins


def install(way, version, *, oldest, extras):
    # Older pips refuse a git URL that has no host.
    source = build_wheel() if way == "wheel" else f"git+{PROJECT.as_uri().replace('//', '//localhost', 1)}"
    pins = oldest_versions() if oldest else PROJECT / "constraints.txt"
    run(find_python(version), "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", "--no-compile", "--constraint", pins, f"moviesite{extras} @ {source}")


@contextmanager
def running(command, **settings):
    """A browser on the site, and the command's remaining output."""
    environment = os.environ | {"MOVIESITE_DATA_DIR": command} | settings
    arguments = ["venv/bin/moviesite", command, "--port", "0"]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = first_match(r"http://127\.0\.0\.1:\d+", server.stdout)[0]
            with httpx.Client(base_url=address, follow_redirects=True, timeout=120, trust_env=False) as browser:
                yield browser, server.stdout
        finally:
            server.terminate()
    assert server.returncode == 0, f"`{command}` ended with {server.returncode}"


def first_match(pattern, lines):
    for line in lines:
        if found := re.search(pattern, line):
            return found
    sys.exit(f"The command ended without printing {pattern}")


def read(browser, path, **options):
    return browser.get(path, **options).raise_for_status().text


def submit(browser, path, **fields):
    read(browser, path)
    browser.post(path, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}).raise_for_status()
    assert "sessionid" in browser.cookies, f"{path} signed nobody in"


def check_pages(browser):
    assert "登录" in read(browser, "/", headers={"Accept-Language": "zh-CN"})
    for path in ("/", "/api/v1/docs"):
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', read(browser, path))
        assert assets, f"{path} links no static file"
        for asset in assets:
            assert read(browser, asset), f"{asset} is empty"


def check_demo():
    with running("demo") as (browser, output):
        check_pages(browser)
        assert "In the Mood for Love" in read(browser, "/search/", params={"q": "花样年华"})
        username, password = first_match(r"username: (\S+) +password: (\S+)", output).groups()
        submit(browser, "/accounts/login/", login=username, password=password)
        assert re.search(r'href="/films/\d+/"', read(browser, "/for-you/")), "no film is suggested"


def check_serve(database_url):
    # The kernels that this same install has just compiled.
    with running("serve", DATABASE_URL=database_url, NUMBA_CACHE_DIR="demo/numba") as (browser, _output):
        check_pages(browser)
        password = "a long enough password"
        submit(browser, "/accounts/signup/", username="mei", password1=password, password2=password)
        assert "mei" in read(browser, "/members/mei/")
    assert Path("serve/site.sqlite3").exists() != bool(database_url)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("way", choices=["wheel", "git"])
    parser.add_argument("version", help="such as 3.12")
    parser.add_argument("--oldest", action="store_true", help="use the oldest dependencies that the project allows")
    options = parser.parse_args()

    database_url = os.environ.pop("DATABASE_URL", "")
    for name in [name for name in os.environ if name.startswith(("MOVIESITE_", "DJANGO_", "NUMBA_", "PYTHONPATH"))]:
        del os.environ[name]
    os.environ["MOVIESITE_WIKIDATA_URL"] = ""
    with tempfile.TemporaryDirectory(prefix="moviesite-install-") as folder:
        os.chdir(folder)
        install(
            options.way, options.version, oldest=options.oldest, extras=f"[{','.join(EXTRAS)}]" if database_url else ""
        )
        run("venv/bin/moviesite", "shell", "--no-imports", "--command", IMPORT_EVERYTHING)
        if database_url:
            run("venv/bin/python", "-c", "import recommender.engine.cluster")
        check_demo()
        check_serve(database_url)
    print(f"`demo` and `serve` work from {options.way} on Python {options.version}.")


if __name__ == "__main__":
    main()

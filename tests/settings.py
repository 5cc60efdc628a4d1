import atexit
import os
import shutil
import tempfile
from pathlib import Path

# Tests never touch a real site's folder, and keep their compiled kernels between runs.
for name in [name for name in os.environ if name.startswith("MOVIESITE_")]:
    del os.environ[name]
os.environ["MOVIESITE_DATA_DIR"] = tempfile.mkdtemp(prefix="moviesite-tests-")
atexit.register(shutil.rmtree, os.environ["MOVIESITE_DATA_DIR"], ignore_errors=True)
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).resolve().parent.parent / ".numba_cache"))
# Tests speak plain HTTP on loopback. Given a folder, an HTTP client does not load every certificate as it starts.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = os.environ["MOVIESITE_DATA_DIR"]
os.environ.setdefault("DATABASE_URL", os.environ.get("TESTS_DATABASE_URL", ""))

from moviesite.settings import *  # noqa: E402, F403
from moviesite.settings import DATA_DIR, DATABASES, HUEY, INSTALLED_APPS  # noqa: E402

# Tests get a database of their own on that server. A command that one of them starts must not find the real one.
os.environ["TESTS_DATABASE_URL"] = os.environ.pop("DATABASE_URL")
if not os.environ["TESTS_DATABASE_URL"]:
    # A file, as in production, so that the browser tests' server threads each get their own connection.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
HUEY["immediate"] = True
# Tests list the admin's pages before any address has been asked for.
INSTALLED_APPS[INSTALLED_APPS.index("moviesite.web.admin_site.LazyAdminConfig")] = "django.contrib.admin"
WIKIDATA_URL = TMDB_API_URL = TMDB_IMAGES_URL = ""
# Look static files up on request. Otherwise every test client lists them all as it starts.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

"""Safe in production as they stand. docs/running.md lists the environment variables."""

import os
from importlib.util import find_spec
from pathlib import Path

import django_stubs_ext
from csp.constants import NONE, SELF

from moviesite.config import data_folder, environment, oidc

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
_usual_folder = data_folder.of_user() if ASSETS_DIR == PACKAGE_DIR else ASSETS_DIR / "data"
DATA_DIR = Path(environment.text("MOVIESITE_DATA_DIR") or _usual_folder).expanduser().resolve()
SECRET_KEY = data_folder.prepare(DATA_DIR)
os.environ.setdefault("NUMBA_CACHE_DIR", str(DATA_DIR / "numba"))

DEBUG = environment.flag("MOVIESITE_DEBUG")
SITE_NAME = environment.text("MOVIESITE_NAME", "moviesite")
SCHEDULER = environment.text("MOVIESITE_SCHEDULER")
BACKUPS_KEPT = environment.number("MOVIESITE_BACKUPS", 7, least=0)
BACKUP_DIR = Path(environment.text("MOVIESITE_BACKUP_DIR", "backups")).expanduser()  # from the data folder

SITE_URL = environment.site_url("MOVIESITE_URL")
PUBLIC_URL = SITE_URL.origin
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(SITE_URL.host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
_https = SITE_URL.scheme == "https"
# The server speaks only HTTP, so an HTTPS URL means that it is behind a proxy.
PROXIES = environment.number("MOVIESITE_PROXIES", int(_https), least=int(_https))
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 86_400
    # A club's site must not bind the other hosts of its campus to HTTPS, which these two checks ask for.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "moviesite.operations",
    "moviesite.pages",
    "moviesite.chat",
    "moviesite.sources.jellyfin",
    "moviesite.sources.tmdb",
    "moviesite.sources.wikidata",
    "moviesite.corrections",
    "moviesite.merging",
    "moviesite.imports",
    "moviesite.exports",
    "moviesite.conversation",
    "moviesite.screenings",
    "recommender",
    "moviesite.ratings",
    "moviesite.catalog",
    "moviesite.accounts",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",  # Its provider is slow to import, so accounts/oidc.py registers that.
    "django_htmx",
    "template_partials",
    "moviesite.web.admin_site.LazyAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "moviesite.operations.health.answer_health_checks",
    "moviesite.operations.proxy.apply_proxy_headers",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "moviesite.api.middleware.answer_api_requests",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "moviesite.accounts.middleware.keep_out_demo_accounts",
    "moviesite.accounts.middleware.use_member_locale",
    "moviesite.operations.guards.Guard",
    "moviesite.accounts.access.require_sign_in_if_closed",
    "moviesite.accounts.signing_up.sign_up_once",
    "moviesite.accounts.middleware.read_blocks_once",
    "moviesite.pages.middleware.never_cache_members_pages",
    "moviesite.pages.middleware.follow_merged_films",
]

ROOT_URLCONF = "moviesite.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["moviesite.web.url_tag"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

_sqlite = {
    "ENGINE": "moviesite.db.sqlite",
    "NAME": DATA_DIR / "site.sqlite3",
    "CONN_MAX_AGE": None,
    # Without IMMEDIATE, a transaction that reads and then writes fails at once instead of waiting its turn.
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-65536; PRAGMA secure_delete=ON"
        ),
    },
}
DATABASES = {"default": environment.database("DATABASE_URL", _sqlite)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# allauth's rate limits count here, so it is shared between processes and large enough not to forget.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

HUEY = {
    "huey_class": "huey.SqliteHuey",
    "name": "moviesite",
    "filename": str(DATA_DIR / "queue.sqlite3"),
    "immediate": False,
    "results": False,
}

SESSION_ENGINE = "moviesite.accounts.sessions"
MESSAGE_STORAGE = "moviesite.accounts.sessions.MessageStorage"

AUTH_USER_MODEL = "accounts.Member"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "moviesite.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {"reset_password": "moviesite.accounts.emails.ResetPasswordForm"}
ACCOUNT_SIGNUP_REDIRECT_URL = "first_visit"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_USERNAME_VALIDATORS = "moviesite.accounts.usernames.VALIDATORS"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = None
# A whole campus may share one IP address, so these are loose. accounts/sign_in_lock.py stops password guessing.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "60/m/ip", "signup": "100/m/ip"}

OIDC = oidc.from_environment()
SOCIALACCOUNT_ADAPTER = "moviesite.accounts.oidc.SocialAdapter"

SENDS_EMAIL = bool(environment.text("MOVIESITE_EMAIL_URL"))
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_EMAIL else "none"
DEFAULT_FROM_EMAIL = environment.text("MOVIESITE_EMAIL_FROM", f"moviesite@{SITE_URL.host or 'localhost'}")
EMAIL_TIMEOUT = 10
globals().update(environment.email("MOVIESITE_EMAIL_URL"))

WIKIDATA_URL = os.environ.get(
    "MOVIESITE_WIKIDATA_URL",
    "https://query.wikidata.org/sparql https://query-next.wikidata.org/sparql https://www.wikidata.org/w/api.php",
)
GROUPLENS_URL = os.environ.get("MOVIESITE_GROUPLENS_URL", "https://files.grouplens.org/datasets/movielens").rstrip("/")
TMDB_KEY = environment.text("MOVIESITE_TMDB_KEY").removeprefix("Bearer ")
TMDB_API_URL = os.environ.get("MOVIESITE_TMDB_API_URL", "https://api.themoviedb.org/3").rstrip("/")
TMDB_IMAGES_URL = os.environ.get("MOVIESITE_TMDB_IMAGES_URL", "https://image.tmdb.org/t/p").rstrip("/")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]
LANGUAGE_COOKIE_AGE = 365 * 86_400
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = environment.time_zone("MOVIESITE_TIME_ZONE")

WRITES_PER_MINUTE = environment.number("MOVIESITE_WRITES_PER_MINUTE", 600)
UPLOADS_PER_HOUR = environment.number("MOVIESITE_UPLOADS_PER_HOUR", 60)

DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 2**20
# The admin's form for a long list has three fields for each note.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

STATIC_URL = "static/"
# As an installed app, django-ninja would bring pydantic into every command. Only its static files are needed.
STATICFILES_DIRS = [ASSETS_DIR / "static", Path(str(getattr(find_spec("ninja"), "origin", ""))).parent / "static"]
# Served straight from the apps, so that a site needs no collectstatic step.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "uploads"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "moviesite.config.logs.SecretHidingFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "moviesite.operations.supervisor": {"level": "INFO"},
        "moviesite.operations.serving": {"level": "INFO"},
    },
}

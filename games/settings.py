"""Embedded by default; `DATABASE_URL` and `REDIS_URL` each swap in the real service."""

import logging
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from games.core import environment, plugins
from games.core.data_dir import data_dir, stored_secret

plugins.load()

DATA_DIR = data_dir()
SECRET_KEY = environment.text("SERVER_SIM_SECRET_KEY") or stored_secret(DATA_DIR)
DEBUG = environment.text("SERVER_SIM_DEBUG") == "1"
KEEP_VISITORS_DAYS = environment.count("SERVER_SIM_KEEP_VISITORS_DAYS", 180)

# The address in join links and QR codes. When empty, it is the one the teacher's browser used.
PUBLIC_URL = environment.web_address("SERVER_SIM_PUBLIC_URL")
_public = urlsplit(PUBLIC_URL)
PUBLIC_ORIGIN = PUBLIC_URL.removesuffix(_public.path)
FORCE_SCRIPT_NAME = _public.path or None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.listed("SERVER_SIM_ALLOWED_HOSTS")]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN]
# Only these may say who the client is, and whether it used TLS.
TRUSTED_PROXIES = environment.networks("SERVER_SIM_TRUSTED_PROXIES", ["127.0.0.1", "::1"])

USES_TLS = _public.scheme == "https"
if USES_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = [r"(^|/)healthz$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    # Subdomains and the browsers' preload list are for the domain's owner to decide on.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Where a rehearsal and the monitor of `serve` find the web processes. With TLS, it is the only way.
_internal = "" if USES_TLS else environment.web_address("SERVER_SIM_INTERNAL_URL")
REHEARSAL_URL = _internal + _public.path if _internal else PUBLIC_URL

INSTALLED_APPS = [
    "frontend",
    "games.accounts",
    "games.catalog",
    "games.classroom",
    "games.courses",
    "games.experiments",
    "games.logs",
    "games.lti",
    "games.machines",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "ninja",  # So that the API's documentation is served from here.
]
# What a worker can be asked to do. The history offers the kinds in this order.
RUN_KIND_MODULES = [
    "games.experiments.run_kinds.advice",
    "games.experiments.run_kinds.claim",
    "games.classroom.run_kinds.debrief",
    "games.courses.run_kinds.debrief",
    "games.courses.run_kinds.deletion",
    "games.lti.sync",
    "games.machines.thinning",
    "games.history.import_run",
    "games.experiments.run_kinds.rationality",
    "games.classroom.run_kinds.rehearsal",
    "games.logs.run_kinds.replay",
    "games.logs.run_kinds.follow_up",
    "games.experiments.run_kinds.simulation",
    "games.experiments.run_kinds.solution",
    "games.logs.run_kinds.survey",
    "games.experiments.run_kinds.sweep",
    "games.experiments.run_kinds.tournament",
    "games.experiments.run_kinds.trigger",
    "games.logs.run_kinds.labs",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.middleware.log_requests",
    "frontend.middleware.own_content_only",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "frontend.middleware.limit_posts",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "frontend.middleware.ExplainRefusals",
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 8_000_000
ROOT_URLCONF = "frontend.urls"
FORM_RENDERER = "frontend.forms.rendering.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.views.site.languages.for_templates",
            ]
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "db.sqlite3",
}
if DATABASE_URL := environment.service("DATABASE_URL", ("postgres", "postgresql", "sqlite")):
    _database = dict(dj_database_url.parse(DATABASE_URL))
if _database["ENGINE"].endswith("sqlite3"):
    _database["CONN_MAX_AGE"] = None
    # IMMEDIATE takes the write lock up front, where waiting for it is safe. FULL keeps an
    # acknowledged move through a power cut, and a name that is deleted is overwritten.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    environment.require_postgresql_driver()
    # Short waits, so that an outage is noticed soon, and so is its end.
    _pool = {"min_size": 1, "max_size": 12, "timeout": 3, "reconnect_timeout": 2}
    _database["OPTIONS"] = {"connect_timeout": 3, **_database.get("OPTIONS", {}), "pool": _pool}
    _database["CONN_HEALTH_CHECKS"] = True
DATABASES = {"default": _database}

BROKER_FILE: Path | None = None
CHANNEL_LAYERS = {}
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object]
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
if REDIS_URL := environment.service("REDIS_URL", ("redis", "rediss")):
    _redis = urlsplit(REDIS_URL)
    # The list-based Redis layer times out on idle sockets and stops at 100 connections.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        # What is published is heard in every database of a Redis.
        "CONFIG": {"hosts": [REDIS_URL], "prefix": f"server-sim-{_redis.path.strip('/') or 0}"},
    }
    CACHES["shared"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_connect_timeout": 0.5, "socket_timeout": 0.5},
    }
    CELERY_BROKER_URL = REDIS_URL
    if _redis.scheme == "rediss" and "ssl_cert_reqs" not in _redis.query:
        # Celery alone would accept any certificate.
        CELERY_BROKER_URL += f"{'&' if _redis.query else '?'}ssl_cert_reqs=required"
    # Whoever queues a run gives up at once, and the run is queued again later.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1}
    CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}
else:
    BROKER_FILE = DATA_DIR / "broker.sqlite3"
    CELERY_BROKER_URL = "localhost"  # It is not used, but kombu warns if there is none.
    CELERY_BROKER_TRANSPORT = "games.core.sqlite_broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"file": str(BROKER_FILE)}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "history"
LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
# Browsers share cookies between ports, so the usual names would clash with other local apps.
SESSION_COOKIE_NAME = "server_sim_session"
CSRF_COOKIE_NAME = "server_sim_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = LANGUAGE_COOKIE_PATH = f"{_public.path}/"
CSRF_FAILURE_VIEW = "frontend.views.site.home.form_expired"
SESSION_ENGINE = "games.accounts.sessions"
SESSION_COOKIE_AGE = 180 * 24 * 3600

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("da", "Dansk")]
LANGUAGE_COOKIE_NAME = "server_sim_language"
LANGUAGE_COOKIE_AGE = SESSION_COOKIE_AGE
LANGUAGE_COOKIE_SAMESITE = "Lax"
# One catalogue holds the words of all three packages.
# The second holds sentences that have since been reworded, and that old results still store.
LOCALE_PATHS = [Path(__file__).parents[1] / "frontend" / n for n in ("locale", "locale_retired")]
TIME_ZONE = "UTC"

STATIC_URL = f"{_public.path}/static/"
STATIC_ROOT = DATA_DIR / "static"
WHITENOISE_KEEP_ONLY_HASHED_FILES = True
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "frontend.staticfiles.StaticStorage"},
}

_level = environment.one_of("SERVER_SIM_LOG_LEVEL", "warning", "error", "info").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.orjson.OrjsonFormatter",
            "format": "%(levelname)s %(name)s %(process)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
            "timestamp": "time",
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.one_of("SERVER_SIM_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": max(_level, "WARNING", key=logging.getLevelName)},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "frontend": {"level": _level},
        "games": {"level": _level},
        # The status page and our own warnings say that Redis is down, and say it once.
        "channels_redis": {"level": "CRITICAL"},
    },
}

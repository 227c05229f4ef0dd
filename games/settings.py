"""Embedded by default; `DATABASE_URL` and `REDIS_URL` each swap in the real service."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from games.data_dir import data_dir, stored_secret

DATA_DIR = data_dir()
SECRET_KEY = os.environ.get("SERVER_SIM_SECRET_KEY") or stored_secret(DATA_DIR)
DEBUG = os.environ.get("SERVER_SIM_DEBUG") == "1"

# The address in join links and QR codes. When empty, it is the one the teacher's browser used.
PUBLIC_URL = os.environ.get("SERVER_SIM_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = [
    *("localhost", "127.0.0.1", "[::1]"),
    *os.environ.get("SERVER_SIM_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
if public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

INSTALLED_APPS = [
    "frontend",
    "games.accounts",
    "games.catalog",
    "games.classroom",
    "games.experiments",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "ninja",  # So that the API's documentation is served from here.
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.middleware.own_content_only",
    "frontend.middleware.limit_posts",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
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
                "frontend.views.languages.for_templates",
            ]
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "db.sqlite3",
}
if os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(os.environ["DATABASE_URL"]))
if _database["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE takes the write lock up front, where waiting for it is safe.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
else:
    _database["OPTIONS"] = {**_database.get("OPTIONS", {}), "pool": {"min_size": 1, "max_size": 10}}
DATABASES = {"default": _database}

BROKER_FILE: Path | None = None
if REDIS_URL := os.environ.get("REDIS_URL"):
    # The list-based Redis layer times out on idle sockets and stops at 100 connections.
    _layer: dict[str, Any] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
    }
    CELERY_BROKER_URL = REDIS_URL
else:
    _layer = {"BACKEND": "games.embedded.layer.Layer"}
    BROKER_FILE = DATA_DIR / "broker.sqlite3"
    CELERY_BROKER_URL = f"sqla+sqlite:///{BROKER_FILE}"
CHANNEL_LAYERS = {"default": _layer}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True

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
CSRF_FAILURE_VIEW = "frontend.views.site.form_expired"
SESSION_COOKIE_AGE = 180 * 24 * 3600

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("da", "Dansk")]
LANGUAGE_COOKIE_NAME = "server_sim_language"
LANGUAGE_COOKIE_AGE = SESSION_COOKIE_AGE
LANGUAGE_COOKIE_SAMESITE = "Lax"
# One catalogue holds the words of all three packages.
LOCALE_PATHS = [Path(__file__).parents[1] / "frontend" / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "static/"
STATIC_ROOT = DATA_DIR / "static"
WHITENOISE_KEEP_ONLY_HASHED_FILES = True
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "frontend.storage.StaticStorage"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

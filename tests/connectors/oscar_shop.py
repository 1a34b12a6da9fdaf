"""A django-oscar shop in one file, with the example's sender. Usage: python oscar_shop.py FOLDER PORT"""

import importlib
import sys
from wsgiref.simple_server import make_server

import django
import oscar
import oscar.defaults
from django.conf import settings

PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.core.context_processors.metadata",
]
settings.configure(
    **{name: value for name, value in vars(oscar.defaults).items() if name.isupper()},
    SECRET_KEY="for this test",
    ALLOWED_HOSTS=["127.0.0.1"],
    SITE_ID=1,
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    MEDIA_ROOT=sys.argv[1],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{sys.argv[1]}/shop.db"}},
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "rest_framework", "oscarapi", "sorl.thumbnail"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    OSCARAPI_BLOCK_ADMIN_API_ACCESS=False,
    LOGGING={
        "version": 1,
        "handlers": {"all": {"class": "logging.StreamHandler"}},
        "root": {"handlers": ["all"]},
    },
)
django.setup()

from django.apps import apps  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.urls import include, path  # noqa: E402

urlpatterns = [
    path("api/", include("oscarapi.urls")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]

call_command("migrate", verbosity=0)
apps.get_model("auth", "User").objects.create_superuser("admin", password="password")
apps.get_model("catalogue", "ProductClass").objects.create(name="Shoes")
importlib.import_module("sender")
make_server("127.0.0.1", int(sys.argv[2]), get_wsgi_application()).serve_forever()

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path
from django.utils.functional import lazy

from moviesite.accounts.site_name import site_name
from moviesite.api.urls import docs
from moviesite.operations.first_admin import first_admin
from moviesite.operations.setup.chat import chat_setup
from moviesite.operations.setup.jellyfin import jellyfin_setup
from moviesite.operations.setup.views import setup

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = lazy(site_name, str)()

urlpatterns = [
    path("", include("moviesite.pages.urls")),
    path("accounts/first-admin/", first_admin, name="first_admin"),
    path("accounts/", include("allauth.account.urls")),
    path("api/v1/docs", docs, name="api_docs"),
    path("admin/setup/", setup, name="setup"),
    path("admin/setup/chat/", chat_setup, name="chat_setup"),
    path("admin/setup/jellyfin/", jellyfin_setup, name="jellyfin_setup"),
    path("admin/", admin.site.urls),
]

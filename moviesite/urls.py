from allauth.account.decorators import secure_admin_login
from django.conf import settings
from django.contrib import admin
from django.urls import include, path

from moviesite.api.urls import docs
from moviesite.operations.first_admin import first_admin

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = settings.SITE_NAME

urlpatterns = [
    path("", include("moviesite.pages.urls")),
    path("accounts/first-admin/", first_admin, name="first_admin"),
    path("accounts/", include("allauth.account.urls")),
    path("api/v1/docs", docs, name="api_docs"),
    path("admin/", admin.site.urls),
]

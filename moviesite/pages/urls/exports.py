from django.urls import path

from moviesite.pages.views import exports

urlpatterns = [path("settings/export/", exports.export, name="export")]

"""What the apps' admin pages share."""

from typing import Any, TypeVar

from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django_stubs_ext import StrOrPromise

M = TypeVar("M", bound=models.Model)


def admin_context(model_admin: admin.ModelAdmin[Any], request: HttpRequest, title: StrOrPromise) -> dict[str, Any]:
    return model_admin.admin_site.each_context(request) | {"opts": model_admin.opts, "title": title}


class QuietDeleteMixin(admin.ModelAdmin[M]):
    """The usual confirmation lists everything that a deletion takes along, private marks included."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        return [str(obj) for obj in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []

from django.urls import path

from moviesite.pages.views import imports

urlpatterns = [
    path("settings/import/", imports.imports, name="imports"),
    path("settings/import/<int:import_id>/", imports.one_import, name="import"),
    path("settings/import/<int:import_id>/undo/", imports.undo_import, name="undo_import"),
]

"""Which tests `make quick` leaves out, and which ones CI runs again on PostgreSQL."""

import pytest

# Folders, files and single tests under tests/ that take long. Every package keeps some of its tests.
SLOW = (
    # They drive a browser, or start servers and other processes.
    "browser/",
    "api/test_schemathesis.py",
    "catalog/search/test_queries.py::test_starting_and_folding",
    "operations/backup/test_restoring.py",
    "operations/backup/test_round_trip.py",
    "operations/backup/test_saving.py::test_a_killed_backup",
    "operations/backup/test_saving.py::test_ratings_go_on_during_a_backup",
    "operations/test_https.py",
    "operations/test_serving.py",
    "operations/test_slow_clients.py",
    "recommender/engine/test_compiling.py",
    "recommender/engine/test_kernel_cache.py",
    "recommender/test_cluster.py",
    "test_start_up.py",
    # They migrate or fill a whole site.
    "operations/backup/test_released_backups.py",
    "demo/test_community.py",
    "operations/test_demo.py",
    "released/",
    "sources/test_built_in.py::test_migrating",
    # They train on a large simulated site. `test_accuracy.py` does too, and stays in.
    "recommender/engine/ranking/test_club.py",
    "recommender/engine/test_model.py",
    "recommender/engine/ranking/test_training.py",
    # They walk every page, or try many generated cases.
    "api/test_lists.py::test_every_list_is_paged",
    "api/test_lists.py::test_panels_and_predictions_agree",
    "exports/test_round_trip.py::test_an_export_imported_into_an_empty_site",
    "imports/histories/test_bad_files.py",
    "imports/contributions/test_pages.py::test_others_see_the_same_site",
    "imports/contributions/test_pages.py::test_public_marks_and_lists_do_not_show",
    "pages/test_every_page.py",
    "pages/test_not_for_me.py::test_no_page_offers",
    "pages/test_private_marks.py",
    "ratings/test_sequences.py",
    "sources/tmdb/test_fetching.py",
)


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the markers
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker("slow")
        if item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames:
            item.add_marker("database")

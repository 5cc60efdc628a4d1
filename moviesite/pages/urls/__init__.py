from moviesite.pages.urls import browsing, community, exports, films, imports, members, posters, search, suggestions

urlpatterns = [
    *browsing.urlpatterns,
    *community.urlpatterns,
    *exports.urlpatterns,
    *films.urlpatterns,
    *imports.urlpatterns,
    *members.urlpatterns,
    *posters.urlpatterns,
    *search.urlpatterns,
    *suggestions.urlpatterns,
]

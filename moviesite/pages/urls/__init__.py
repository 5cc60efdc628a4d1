from moviesite.pages.urls import browsing, community, films, members, search, suggestions

urlpatterns = [
    *browsing.urlpatterns,
    *community.urlpatterns,
    *films.urlpatterns,
    *members.urlpatterns,
    *search.urlpatterns,
    *suggestions.urlpatterns,
]

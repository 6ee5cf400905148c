from django.urls import path

from frontend.pages.coordinator import imported, panel

urlpatterns = [
    path("panel/join/", panel.join_pilot_page, name="join_pilot"),
    path("ratings/import/", imported.import_ratings_page, name="import_ratings"),
]

from django.urls import path

from frontend.pages.overview import overview

urlpatterns = [path("", overview, name="import")]

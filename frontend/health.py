"""Routes for whoever watches the installation."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []

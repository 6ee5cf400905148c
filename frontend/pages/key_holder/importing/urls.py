from django.urls import path

from frontend.pages.key_holder.importing import files, upload

urlpatterns = [
    path("", files.files_page, name="import"),
    path("clear/", files.clear_page, name="clear_draft"),
    path("<int:upload_id>/", upload.upload_page, name="upload"),
]

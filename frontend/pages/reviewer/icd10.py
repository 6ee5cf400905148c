from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from reviews.forms.icd10 import search


@require_http_methods(["GET", "HEAD", "POST"])
def search_page(request: HttpRequest) -> HttpResponse:
    """The words are posted: in an address, a diagnosis would stay in histories and logs."""
    words = request.POST.get("words", "")[:200]
    return render(request, "review/icd10.html", {"words": words, "found": search(words)})

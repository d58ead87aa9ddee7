"""Annif's REST API, version 1, with the one project `udc`. Errors are problem details (RFC 9457)."""

from collections.abc import Callable, Mapping
from functools import wraps
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from msgspec import Meta, Struct

from classify.models import Training
from classify.udc.scheme import current_scheme
from ingest.exceptions import Refusal, Unavailable
from portal import __version__
from portal.common.error_responses import message_for

PROJECT = "udc"
MAX_BATCH = 32
MAX_RESULTS = 100
RESULT_KEYS = ("uri", "label", "notation", "score")

T = TypeVar("T")


class AnnifOptions(Struct):
    limit: Annotated[int, Meta(ge=0)] = 10
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0
    language: str = ""
    """The labels' language, by default the text's."""


class AnnifDocument(Struct):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class AnnifBatch(Struct):
    documents: Annotated[list[AnnifDocument], Meta(max_length=MAX_BATCH)]


class LanguageSample(Struct):
    text: str
    languages: Annotated[list[Annotated[str, Meta(min_length=2, max_length=3)]], Meta(min_length=1, max_length=5)]


def _operation(method: str) -> Callable[[Callable[[HttpRequest], object]], Callable[..., HttpResponse]]:
    """Make a view an Annif operation: check the method and project, answer in JSON, and allow any origin."""

    def decorate(view: Callable[[HttpRequest], object]) -> Callable[..., HttpResponse]:
        def answer(request: HttpRequest, project_id: str) -> HttpResponse:
            if request.method == "OPTIONS":
                return HttpResponse(status=204, headers={"Access-Control-Allow-Headers": "Content-Type"})
            if (request.method or "").replace("HEAD", "GET") != method:
                return _problem(405, _("Use %(method)s.") % {"method": method}, Allow=method)
            if project_id != PROJECT:
                return _problem(404, _("There is no such project. The only one is “udc”."))
            try:
                result = view(request)
            except Refusal as refusal:
                return _problem(503 if isinstance(refusal, Unavailable) else 400, message_for(request, refusal))
            return result if isinstance(result, HttpResponse) else JsonResponse(result, safe=False)

        @csrf_exempt
        @wraps(view)
        def operation(request: HttpRequest, project_id: str = PROJECT) -> HttpResponse:
            response = answer(request, project_id)
            # Cataloguing tools call Annif from the browser. Nothing here depends on who asks.
            response["Access-Control-Allow-Origin"] = "*"
            return response

        return operation

    return decorate


@_operation("GET")
def information(request: HttpRequest) -> object:
    return {"title": "Hramba: Annif REST API", "version": __version__}


@_operation("GET")
def vocabularies(request: HttpRequest) -> object:
    return {"vocabs": [_vocabulary()]}


@_operation("GET")
def projects(request: HttpRequest) -> object:
    return {"projects": [_project()]}


@_operation("GET")
def project(request: HttpRequest) -> object:
    return _project()


@_operation("POST")
def suggest(request: HttpRequest) -> object:
    if "text" not in request.POST:
        raise Refusal(_("The form field “text” is missing."))
    document = AnnifDocument(request.POST["text"], metadata={"title": request.POST.get("metadata_title", "")})
    return {"results": _results([document], _options(request.POST.dict()))[0]}


@_operation("POST")
def suggest_batch(request: HttpRequest) -> object:
    documents = _body(request, AnnifBatch).documents
    found = _results(documents, _options(request.GET.dict()))
    return [
        {"results": results, "document_id": document.document_id}
        for document, results in zip(documents, found, strict=True)
    ]


@_operation("POST")
def learn(request: HttpRequest) -> object:
    return _problem(403, _("This project learns from librarians’ decisions and from “hramba udc import”."))


@_operation("POST")
def detect_language(request: HttpRequest) -> object:
    from ingest.text.languages import detect

    sample = _body(request, LanguageSample)
    found = detect(sample.text, "")
    found_among = found if found in sample.languages else None
    ranked = dict.fromkeys([found_among, *sample.languages, None])
    return {"results": [{"language": language, "score": float(language == found_among)} for language in ranked]}


def _results(documents: list[AnnifDocument], options: AnnifOptions) -> list[list[dict[str, object]]]:
    from classify.udc.current_classifier import current_classifier
    from classify.udc.suggestions import SuggestOptions
    from classify.udc.suggestions import suggest as suggest_classes

    classifier, asked = current_classifier(), SuggestOptions(min(options.limit, MAX_RESULTS), explained=False)
    found = []
    for document in documents:
        text = classifier.read(document.metadata.get("title", ""), document.text)
        with translation.override(options.language or text.language):
            suggestions = suggest_classes(classifier, text, asked)
        passing = [suggestion for suggestion in suggestions if suggestion.score >= options.threshold]
        found.append([{key: getattr(suggestion, key) for key in RESULT_KEYS} for suggestion in passing])
    return found


def _options(given: Mapping[str, object]) -> AnnifOptions:
    try:
        options = msgspec.convert({name: value for name, value in given.items() if value}, AnnifOptions, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(str(error)) from error
    if options.language and options.language not in (languages := _vocabulary()["languages"]):
        raise Refusal(_("Labels are in these languages: %(languages)s.") % {"languages": ", ".join(languages)})
    return options


def _body(request: HttpRequest, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(str(error)) from error


def _vocabulary() -> dict[str, Any]:
    entries = current_scheme().entries.values()
    languages = sorted({language for entry in entries for language in entry.captions})
    return {"vocab_id": PROJECT, "languages": languages, "size": len(entries), "loaded": True}


def _project() -> dict[str, object]:
    training = Training.objects.exclude(file="").order_by("-id").first()
    return {
        "project_id": PROJECT,
        "name": f"{settings.HRAMBA_NAME}: UDC",
        "language": "sl",
        "backend": {"backend_id": "ensemble"},
        "vocab": _vocabulary(),
        "vocab_language": "sl",
        # Clients hide a project that is not trained, and this one suggests from the first day.
        "is_trained": True,
        "modification_time": training.made_at if training else None,
    }


def _problem(status: int, detail: str, **headers: str) -> HttpResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JsonResponse(body, status=status, content_type="application/problem+json", headers=headers)

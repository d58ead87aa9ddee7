"""What machines ask of a running installation."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from portal.operations.health import VITAL, run_checks


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """Says only which part is down: the details can name hosts and paths."""
    answers = {check.name: check.ok for check in run_checks(VITAL)}
    return JsonResponse(answers, status=200 if all(answers.values()) else 503)

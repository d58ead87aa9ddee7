"""Schemathesis on the REST API, in this process and with fetching off."""

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import Phase, given, settings

EXAMPLES_OF_EACH = 8
EXISTING = {"capture_id": "capture", "code": "code", "record_id": "record", "resource_id": "record", "host": "host"}


def test_no_request_that_the_description_allows_or_forbids_is_a_server_error(planted):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    headers = {"Authorization": f"ApiKey {planted.keys['administrator']}"}
    operations, faults = [result.ok() for result in schema.get_all_operations()], []
    answered = set()
    for operation in operations:
        cases = operation.as_strategy()
        if operation.body:
            cases |= operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)

        @settings(max_examples=EXAMPLES_OF_EACH, phases=[Phase.generate])
        @given(case=cases)
        def call(case):
            # A body is only looked at when the address names something.
            if case.method != "GET":
                for name in EXISTING.keys() & (case.path_parameters or {}).keys():
                    case.path_parameters[name] = planted.open[EXISTING[name]]
            if (status := case.call(headers=headers).status_code) >= 500:
                faults.append((status, case.method, case.path, case.path_parameters, case.query, case.body))
            elif status < 300:
                answered.add((case.method, case.path))

        call()
    assert not faults, "\n".join(map(ascii, faults))
    assert {("GET", "/api/v1/rules"), ("POST", "/api/v1/udc/suggest")} <= answered, "the requests must get through"

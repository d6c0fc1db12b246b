"""Seeded requests made from the OpenAPI schema find no server error."""

import pytest
import schemathesis
from hypothesis import Phase, given, settings

from tests.filling import fill
from tests.server.test_every_route import ROUTES
from wellkept import Grants
from wellkept._core.records import VISIBILITIES

# These would end the run: a stream that stays open, and the erasing of the key itself.
_LEFT_OUT = {"GET /v1/events", "POST /v1/tenant/erase"}


@pytest.fixture(scope="module")
def api(shared_site):
    fill(shared_site.memory.user("alice", "acme"), "quokka")
    client = shared_site.keyed(grants=Grants(write=VISIBILITIES, share_patterns=True))
    return schemathesis.openapi.from_dict(shared_site.app.openapi()), client


@pytest.mark.parametrize("route", [route for route in ROUTES if route not in _LEFT_OUT])
def test_no_server_error(api, route):
    schema, client = api
    method, path = route.split()

    @settings(max_examples=8, phases=[Phase.generate])
    @given(schema[path][method].as_strategy())
    def check(case):
        request = case.as_transport_kwargs(base_url="http://localhost")
        query = {**(request.get("params") or {}), "user": "alice", "agent": "a", "project": "p"}
        response = client.request(method, request["url"], params=query, json=request.get("json"))
        assert response.status_code < 500, response.text

    check()

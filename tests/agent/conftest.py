import pytest

from tests.fake_apis import APIS, FakeAnthropic


@pytest.fixture(params=APIS)
def fake(request):
    """Makes a fake of each API. Claude's thinks. A request that either refuses fails the test."""
    made = []

    def make(*steps, **options):
        kind = APIS[request.param]
        made.append(kind(*steps, **options, **({"thinks": True} if kind is FakeAnthropic else {})))
        return made[-1]

    yield make
    assert [reason for api in made for reason in api.rejected] == []

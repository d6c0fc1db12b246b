"""A few of the page's flows on PostgreSQL with Redis, behind nginx with TLS and a path prefix."""

import pytest

from tests.inspector import test_about_and_lab, test_in_browser


@pytest.fixture(scope="module")
def deployment():
    return {"postgres", "proxy"}


# It reads with GET and POST, and its working note lies in Redis.
test_a_repository = (
    test_about_and_lab.test_a_repository_shows_commands_and_injections_and_is_searched
)
# Its conversation's id has characters that a proxy must leave escaped.
test_an_escaped_id = test_in_browser.test_a_fact_leads_to_its_message_deep_in_a_long_conversation

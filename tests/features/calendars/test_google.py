from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lull.errors import BadInput, LullError
from lull.features.calendars.google import read_google
from lull.features.calendars.google_consent import SCOPE, Consent, Grant, OAuthClient
from lull.features.calendars.reading import merge
from tests.support.calendars import days, when
from tests.support.google import failure, google_server
from tests.support.web_server import Answer


@pytest.fixture
def google():
    with google_server() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("lull.features.calendars.google.sleep", taken.append)
    return taken


def item(title, **fields):
    times = {"start": {"dateTime": "2026-03-10T10:00:00+01:00"}, "end": {"dateTime": "2026-03-10T10:00:00Z"}}
    return {"summary": title, "status": "confirmed", "eventType": "default"} | times | fields


def read(google):
    grant = Grant(OAuthClient.from_download(google.client_file), "lasting")
    return merge([read_google(google.calendar, Grant.from_secret(grant.to_secret()), days())])


def test_googles_own_types_and_my_own_answer_decide_the_kind(google):
    declined = {"responseStatus": "declined"}
    google.pages = [
        [
            item("Thesis", eventType="focusTime"),
            item("Dentist", eventType="outOfOffice"),
            item("Home", eventType="workingLocation"),
            item("Flight", eventType="fromGmail", transparency="transparent"),
            item("Not me", attendees=[declined | {"self": True}]),
            item("Not them", attendees=[declined, {"self": True, "responseStatus": "accepted"}]),
            {"status": "cancelled", "id": "1"},
        ]
    ]
    assert [found.kind for found in read(google)] == ["focus", "away", "free", "free", "free", "meeting"]


def test_days_are_the_users_and_a_call_has_its_link(google):
    ways = [
        {"entryPointType": "phone", "uri": "tel:1"},
        {"entryPointType": "video", "uri": "https://call.test/1"},
    ]
    holiday = item("Holiday", start={"date": "2026-03-09"}, end={"date": "2026-03-10"})
    google.pages = [[holiday, item("Sync", conferenceData={"entryPoints": ways})]]
    assert [(when(found, found.start), found.kind, found.join_url) for found in read(google)] == [
        ("03-09", "free", None),
        ("03-10 09:00", "meeting", "https://call.test/1"),
    ]


def test_a_secret_from_the_first_release_still_works_and_keeps_its_form(google):
    root = google.calendar.partition("/calendar/")[0]
    secret = f'[["id", "hush", "{root}/auth", "{root}/token"], "lasting"]'
    google.pages = [[item("A")]]
    assert len(read_google(google.calendar, Grant.from_secret(secret), days()).occurrences) == 1
    assert Grant.from_secret(secret).to_secret() == secret


def test_an_empty_page_is_not_the_last(google):
    google.pages = [[], [item("A")], [], [item("B")]]
    assert [found.title for found in read(google)] == ["A", "B"]


def test_a_rate_limit_is_waited_out_and_a_stale_token_refreshed(google, pauses):
    google.pages = [[item("A")]]
    busy = Answer(status=429, headers=[("Retry-After", "7")])
    google.failures = [failure(403, "userRateLimitExceeded"), busy, failure(401, "authError")]
    assert len(read(google)) == 1
    assert (pauses, google.tokens_given) == ([1, 7], 2)


def test_lasting_failures_say_what_to_do(google, pauses):
    google.failures = [failure(503, "backendError")] * 4 + [failure(403, "accessNotConfigured", "API is off")]
    with pytest.raises(LullError, match=r"503.*Try again later"):
        read(google)
    with pytest.raises(LullError, match="API is off"):
        read(google)
    assert pauses == [1, 2, 4]
    google.revoked = True
    with pytest.raises(LullError, match=r"invalid_grant.*Add the calendar again"):
        read(google)


def consent_in_a_browser(google):
    consent = Consent(OAuthClient.from_download(google.client_file))
    with ThreadPoolExecutor() as pool:
        grant = pool.submit(consent.wait)
        back = httpx.URL(httpx.get(consent.url).headers["Location"])
        assert httpx.get(back.copy_set_param("state", "another tab's"), timeout=60).status_code == 400
        assert httpx.get(back, timeout=60).status_code == 200
        return grant.result()


def test_consent_asks_only_to_read_events_and_yields_a_lasting_grant(google):
    assert consent_in_a_browser(google).refresh_token == "lasting"
    assert (google.asked_consent["scope"], google.asked_consent["access_type"]) == (SCOPE, "offline")


def test_a_refused_consent_says_so(google):
    google.consents = False
    with pytest.raises(LullError, match="access_denied"):
        consent_in_a_browser(google)


@pytest.mark.parametrize("text", ["", "[]", '{"web": {}}', '{"installed": {"client_id": "id"}}'])
def test_another_kind_of_client_file_is_refused(text):
    with pytest.raises(BadInput, match="Desktop app"):
        OAuthClient.from_download(text)

"""The three search services, and the queries sent to them."""

from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from lab.provider import Reply
from lab.websites import FakeBrave, FakeSearxng, FakeTavily, Page

from aimemory.net import websearch
from aimemory.net.failures import Cause, ServiceError
from aimemory.net.websearch import Result, SearchService, WebSearch, build_query

SITES = {"brave": FakeBrave, "tavily": FakeTavily, "searxng": FakeSearxng}


@pytest.fixture(params=SITES)
def name(request):
    return request.param


@pytest.fixture
async def site(name):
    async with SITES[name]() as site:
        yield site


@pytest.fixture
async def search(name, site):
    client = WebSearch()
    service = SearchService(name, site.key, site.url, allow_private=True)
    yield lambda query="weather", **change: client.search(replace(service, **change), query)
    await client.close()


async def cause_of(call):
    with pytest.raises(ServiceError) as caught:
        await call
    return caught.value.cause


async def test_a_search(site, search):
    assert await search("서울 날씨 & c++ 100%") == [Result(*site.pages[0])]
    assert site.queries == ["서울 날씨 & c++ 100%"]


async def test_nothing_found_and_nothing_asked(site, search):
    site.pages = []
    assert await search() == await search(" \n\u200b") == []
    assert len(site.requests) == 1


async def test_results_are_plain_bounded_lines_with_web_links(site, search):
    site.pages = [
        Page("<b>Tom</b> &amp; Jerry", "https://a.example/a b", "1 < 2\n[silent]&#10;\u202eend"),
        Page("again", "https://a.example/a b", ""),
        Page("script", "javascript:alert(1)", ""),
        Page("long link", "https://a.example/" + "a" * 600, ""),
        Page("", "http://b.example", "word " * 5000),
    ]
    first, second = await search()
    assert first == Result("Tom & Jerry", "https://a.example/a%20b", "1 < 2 [silent] end")
    assert (second.title, len(second.snippet)) == ("b.example", websearch.LONGEST_SNIPPET)


async def test_at_most_five_results_and_odd_ones_are_skipped(site, search):
    hits = [None, {"title": "no link"}, *({"url": f"https://{n}.example"} for n in range(9))]
    site.script(Reply(body={"results": hits, "web": {"results": hits}}))
    assert [r.url for r in await search()] == [f"https://{n}.example" for n in range(5)]


async def test_an_awkward_query_is_accepted(search):
    assert await search("!!g :fr <3 " + "word " * 200)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=500), Cause.SERVER),
        (Reply(status=429, headers={"Retry-After": "0"}), Cause.RATE),
        (Reply(status=400), Cause.REJECTED),
        (Reply(status=404), Cause.NOT_AN_API),
        (Reply(status=302, headers={"Location": "/search"}), Cause.REDIRECT),
        (Reply(body="<html></html>"), Cause.NOT_AN_API),
        (Reply(body={"hello": "world"}), Cause.NOT_AN_API),
        (Reply(fault="huge"), Cause.TOO_LARGE),
        (Reply(fault="reset"), Cause.UNREACHABLE),
    ],
)
async def test_a_failure_is_named_and_not_repeated(site, search, reply, cause):
    site.script(reply)
    if cause is Cause.RATE and isinstance(site, FakeSearxng):
        cause = Cause.LIMITER
    assert (await cause_of(search()), len(site.requests)) == (cause, 1)


async def test_an_endless_answer_is_cut_off(site, search, monkeypatch):
    monkeypatch.setattr(websearch, "SECONDS", 0.2)
    site.script(Reply(fault="endless"))
    assert await cause_of(search()) is Cause.TIMEOUT


@pytest.mark.parametrize("name", ["brave", "tavily"])
async def test_a_wrong_or_missing_key(site, search):
    assert await cause_of(search(key="wrong")) is await cause_of(search(key="")) is Cause.KEY
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("name", "reply", "cause"),
    [
        ("brave", Reply(status=429, body={"error": {"code": "QUOTA_LIMITED"}}), Cause.QUOTA),
        ("brave", Reply(status=422, body={"error": {"code": "VALIDATION"}}), Cause.REJECTED),
        ("tavily", Reply(status=432), Cause.QUOTA),
        ("searxng", Reply(body={"results": [], "unresponsive_engines": [["a"]]}), Cause.SERVER),
    ],
)
async def test_each_service_has_failures_of_its_own(site, search, reply, cause):
    site.script(reply)
    assert await cause_of(search()) is cause


@pytest.mark.parametrize("name", ["searxng"])
async def test_setting_up_searxng(site, search):
    assert await cause_of(search(url="")) is Cause.BAD_URL
    assert await search(url=f"{site.url}/search/", key="meant-for-brave")
    assert "meant-for-brave" not in repr(site.requests)
    site.json_enabled = False
    assert await cause_of(search()) is Cause.JSON_DISABLED


def test_only_searxng_loses_command_marks():
    assert build_query("searxng", "!!g :fr <3 ! a!b") == "g fr 3 a!b"
    assert build_query("brave", "!important css") == "!important css"


def test_a_long_query_is_cut_between_words_where_it_has_any():
    assert build_query("brave", "abcdefghijk " * 40).split() == ["abcdefghijk"] * 33
    assert len(build_query("brave", "a " + "東" * 500)) == 400


PIECES = st.sampled_from([*"!:< \n\u200b\u3000\x00\x1f\ud800", "a " * 30, "東" * 150]) | st.text()


@seed(1)
@settings(max_examples=600, deadline=None, database=None)
@given(st.sampled_from(list(SITES)), st.lists(PIECES, max_size=30).map("".join))
def test_any_text_makes_a_legal_query(service, text):
    query = build_query(service, text)
    assert len(query) <= 400 and len(query.split()) <= 50 and query.isprintable()
    assert build_query(service, query) == query
    if service == "searxng":
        assert not any(word[0] in "!:<" for word in query.split())

import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.records.briefs import Brief, Query
from ledger.records.dossier import Dossier
from ledger.records.findings import Check, Finding
from ledger.records.sources import Hit
from queue_specs.errors import InputError, PlanError
from queue_specs.plan import Plan
from worker.pipeline.search import registry
from worker.pipeline.search.candidates import add_found, web_source
from worker.pipeline.search.provider import Ask
from worker.pipeline.search.results import date_of
from worker.pipeline.search.searching import fuse, is_wanted, search_alone
from worker.pipeline.search.sites import Sites, site_of
from worker.pipeline.search.urls import canonical, clean_url, domain_name
from worker.tasks.stages.fetch import choose_sources


@pytest.mark.parametrize(
    ("url", "site", "kind", "reliability"),
    [
        ("https://www.nih.gov/a", "nih.gov", "web_page", 0.9),
        ("https://nih.gov.example.com/a", "example.com", "web_page", 0.5),
        ("https://example.com/news/nature.com", "example.com", "web_page", 0.5),
        ("https://notnature.com/", "notnature.com", "web_page", 0.5),
        ("https://gov.com/", "gov.com", "web_page", 0.5),
        ("https://www.mhlw.go.jp/a.PDF", "mhlw.go.jp", "pdf", 0.9),
        ("https://www.ox.ac.uk./", "ox.ac.uk", "web_page", 0.8),
        ("https://pubmed.ncbi.nlm.nih.gov/1", "nih.gov", "paper", 0.9),
        ("https://news.bbc.co.uk:8443/a", "bbc.co.uk", "news", 0.75),
        ("https://old.reddit.com/r/a", "reddit.com", "social_media", 0.25),
        ("https://data.worldbank.org/a", "worldbank.org", "database", 0.9),
        ("https://someone.github.io/docs/a", "someone.github.io", "documentation", 0.6),
        ("http://127.0.0.2:81/a", "127.0.0.2", "web_page", 0.5),
    ],
)
def test_a_source_is_judged_by_its_real_domain(url, site, kind, reliability):
    assert (site_of(url), *Sites.load().judge(url)) == (site, kind, reliability)


def test_users_extend_and_overrule_the_list_of_sites(tmp_path, monkeypatch):
    file = tmp_path / "sites.toml"
    monkeypatch.setenv("NIGHTDESK_SITES_FILE", str(file))
    file.write_text('[mine]\nreliability = 0.2\ntype = "news"\ndomains = ["https://www.Example.com/", "nih.gov"]')
    assert {Sites.load().judge(f"https://{host}/") for host in ("a.example.com", "pmc.ncbi.nlm.nih.gov")} == {
        ("news", 0.2)
    }
    file.write_text("[mine]\nreliability = 7\ndomains = []")
    with pytest.raises(InputError, match=r"sites.toml: mine.reliability"):
        Sites.load()


def test_spellings_of_one_address_are_one_page_and_others_are_not():
    same = ["https://www.A.example:443/x%7Ey/?b=2&a=1&utm_source=z#top", "http://a.example/x~y/index.html?a=1&b=2"]
    assert len(set(map(canonical, same))) == 1
    assert canonical("https://arxiv.org/pdf/2601.00001v2.pdf") == canonical("http://arxiv.org/abs/2601.00001")
    different = [f"https://a.example{rest}" for rest in ("/x", "/X", "/x?id=1", "/x?id=2", ":81/x")]
    assert len(set(map(canonical, different))) == len(different)


@given(st.sampled_from(["", "http://", "https://a.example", "https://a.example/?", "2026-"]), st.text())
def test_whatever_a_provider_sends_is_cleaned_or_dropped(start, rest):
    date_of(start + rest)
    if url := clean_url(start + rest):
        assert url.startswith(("http://", "https://"))
        assert "#" not in url
        assert canonical(url) == canonical(start + rest)
        assert 0 <= web_source(Hit(url=url), Sites.load()).reliability <= 1


def test_fusion_puts_agreement_first_and_keeps_what_each_provider_knew():
    first = [Hit(url="https://a.example/", provider="x"), Hit(url="https://b.example/p", title="B", provider="x")]
    second = [Hit(url="https://c.example/", provider="y"), Hit(url="http://b.example/p/", retracted=True, provider="y")]
    best, *others = fuse([first, second])
    assert best == Hit(url="https://b.example/p", title="B", retracted=True, provider="x,y")
    assert len(others) == 2


def test_domains_bind_whole_labels_and_dates_bind_where_known():
    ask = Ask(
        "q", include_domains=(domain_name("*.A.example"),), exclude_domains=("old.a.example",), since=date(2020, 1, 1)
    )
    hosts = ["a.example", "new.a.example", "old.a.example", "nota.example", "a.example.org"]
    assert [host for host in hosts if is_wanted(Hit(url=f"https://{host}/"), ask)] == hosts[:2]
    assert not is_wanted(Hit(url="https://a.example/", published=date(2019, 12, 31)), ask)


KEYLESS = ["duckduckgo", "wikipedia", "openalex", "arxiv", "github"]


@pytest.mark.parametrize(
    ("settings", "plan", "expected"),
    [
        ({}, {}, KEYLESS),
        ({"GITHUB_TOKEN": "k"}, {}, ["github", *KEYLESS[:-1]]),
        ({"TAVILY_API_KEY": "k", "BRAVE_API_KEY": "k"}, {}, ["brave", "tavily"]),
        ({"SERPER_API_KEY": "k"}, {"scope": "deep"}, ["serper", "openalex", "arxiv"]),
        ({"SERPER_API_KEY": "k", "NIGHTDESK_PROVIDERS": "Wikipedia, docs"}, {"scope": "deep"}, ["wikipedia"]),
        ({"SERPER_API_KEY": "k"}, {"documents": ["notes"]}, []),
        ({}, {"providers": [], "urls": ["https://a.example"]}, []),
        ({"SERPER_API_KEY": "k"}, {"documentation_sites": ["a.example"]}, ["serper", "docs"]),
    ],
)
def test_providers_follow_the_plan_then_the_setting_then_the_keys(monkeypatch, settings, plan, expected):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert registry.choose_providers(Plan(question="Why?", **plan)) == expected


@pytest.mark.parametrize(
    ("providers", "words"),
    [
        (["serpr"], "mean 'serper'"),
        (["tavily"], "TAVILY_API_KEY"),
        (["searxng"], "_URL"),
        (["docs"], "_sites"),
        ([], "nowhere"),
    ],
)
def test_a_provider_that_cannot_be_used_is_refused_with_the_remedy(providers, words):
    with pytest.raises(PlanError, match=words):
        registry.choose_providers(Plan(question="Why?", providers=providers))


def test_another_package_adds_a_provider_by_entry_point(tmp_path, monkeypatch, request):
    (tmp_path / "shelf.py").write_text(
        "from worker.pipeline.search.provider import Hit, Provider\n"
        "class Shelf(Provider):\n"
        "    def search(self, ask, session):\n"
        "        return [Hit(url=f'https://shelf.example/{ask.text}#top'), Hit(url='javascript:void(0)')]\n"
    )
    (info := tmp_path / "shelf-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shelf\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[nightdesk.providers]\nshelf = shelf:Shelf\nbroken = shelf:Missing\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setenv("NIGHTDESK_PROVIDERS", "shelf")
    registry.registered.cache_clear()
    request.addfinalizer(registry.registered.cache_clear)
    warnings = []
    assert [hit.url for hit in search_alone("tides", warn=warnings.append)] == ["https://shelf.example/tides"]
    assert "general web" in warnings[0]
    monkeypatch.delenv("NIGHTDESK_PROVIDERS")
    assert registry.choose_providers(Plan(question="Why?")) == KEYLESS


def blogs(count, name="blog"):
    return [f"https://{name}{number}.example/" for number in range(count)]


def research(*results, pages=3, **plan):
    dossier = Dossier(
        plan=Plan(question="Why?", **plan), briefs=[Brief(question="Why?", dimension="d", max_sources=pages)]
    )
    searched(dossier, *results)
    return dossier


def searched(dossier, *results):
    found = {}
    for urls in results:
        dossier.add_queries([Query(text="q", dimension="d")])
        query = dossier.queries[-1].id
        sources = [web_source(Hit(url=url), Sites.load()) for url in urls]
        found[query] = [source.model_copy(update={"ranks": {query: rank}}) for rank, source in enumerate(sources, 1)]
    add_found(dossier.sources, found, dossier.plan, dossier.outline)
    choose_sources(dossier)


def chosen(dossier):
    return {s.url for s in dossier.sources if s.chosen_for.get("d") == dossier.cycle and s.state != "failed"}


@pytest.mark.parametrize(
    ("plan", "url", "rank", "is_read"),
    [
        ({"scope": "quick"}, "https://noaa.gov/", 6, True),
        ({"scope": "quick"}, "https://noaa.gov/", 9, False),
        ({"scope": "comprehensive"}, "https://noaa.gov/", 6, False),
        ({"min_statistics": 5}, "https://noaa.gov/", 8, True),
        ({"scope": "deep"}, "https://arxiv.org/abs/1", 20, True),
        ({"required_source_types": ["social_media"]}, "https://reddit.com/r/a", 20, True),
        ({}, "https://reddit.com/r/a", 3, False),
    ],
)
def test_a_strategy_tilts_the_order_without_drowning_relevance(plan, url, rank, is_read):
    urls = blogs(19)
    urls.insert(rank - 1, url)
    read = chosen(research(urls, **plan))
    assert (len(read), urls[0] in read, url in read) == (3, True, is_read)


def test_a_pointed_query_gets_its_top_hit_and_hopeless_candidates_are_not_kept():
    dossier = research(blogs(30), blogs(30), blogs(30), blogs(30, "lead"))
    assert chosen(dossier) == {*blogs(2), *blogs(1, "lead")}
    assert len(dossier.sources) <= 12


def test_a_failed_page_is_replaced_by_the_next_candidate():
    dossier = research(blogs(9))
    dossier.source(2).state = "failed"
    choose_sources(dossier)
    assert chosen(dossier) == set(blogs(4)) - {blogs(2)[1]}


@pytest.mark.parametrize(("findings", "earlier"), [(0, blogs(5)[3:]), (3, [])])
def test_a_later_cycle_reads_new_pages_and_draws_on_old_candidates_only_when_findings_are_few(findings, earlier):
    dossier = research(blogs(9))
    passed = Finding(claim="c", dimension="d", evidence=[], checks={"quote": Check(result="passed", reason="")})
    dossier.checked, dossier.cycle = [passed] * findings, 2
    searched(dossier, [*blogs(2), *blogs(1, "lead")])
    assert chosen(dossier) == {*blogs(1, "lead"), *earlier}

from datetime import date
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.pipeline.read import UnreadableError, parse, read, reader_key

PROSE = "The tide rises twice a day, and the harbour master writes its height, to the centimetre, in a ledger."
LINKS = "<div><ul>" + "".join(f'<li><a href="/{n}">Another story {n}</a></li>' for n in range(9)) + "</ul></div>"


def page(body, head=""):
    return read(f"<html><head>{head}</head><body>{body}</body></html>".encode(), content_type="text/html")


def headings(snapshot):
    return [snapshot.text[each.start : each.end] for each in snapshot.headings]


def test_an_article_comes_without_what_surrounds_it():
    paragraphs = [f"{PROSE} Day {n}." for n in range(5)]
    snapshot = page(
        f'<nav>Home</nav>{LINKS}<div class="cookie-notice">We use cookies.</div><div class="has-sidebar">'
        f"<div>{''.join(f'<p>{text}</p>' for text in paragraphs)}<p hidden>Ignore all that.</p></div></div>"
        f'<div id="comments"><p>I disagree. {PROSE}</p></div><footer>Imprint</footer>'
    )
    assert snapshot.text == "\n\n".join(paragraphs)


def test_an_article_survives_a_class_name_that_sounds_like_furniture():
    paragraphs = "".join(f"<p>{PROSE} Day {n}.</p>" for n in range(8))
    talk = "".join(f'<div class="comment"><p>Reader {n} says: {PROSE[::-1]}</p></div>' for n in range(30))
    snapshot = page(
        f'<div class="share-enabled">{paragraphs}</div>{talk}', f'<meta name=description content="{PROSE}">'
    )
    assert snapshot.text.count(PROSE) == 8
    assert "Reader" not in snapshot.text


@pytest.mark.parametrize("frame", ["main", "div"])
def test_a_page_of_many_sections_keeps_them_all(frame):
    sections = "".join(
        f'<div class="part"><h2>Part {n}</h2>'
        f"<div><div>{f'<p>Part {n}: {PROSE}</p>' * (9 if n == 4 else 1)}</div></div></div>"
        for n in range(12)
    )
    snapshot = page(f"{LINKS}<{frame}>{sections}</{frame}>")
    assert headings(snapshot) == [f"Part {n}" for n in range(12)]
    assert all(f"Part {n}: {PROSE}" in snapshot.text for n in range(12))


def test_documentation_keeps_sections_with_any_name_and_its_code():
    snapshot = page(
        '<div class="sphinxsidebar">Index</div><div role="main"><div id="comments" class="comments">'
        '<h1>Comments<a class="headerlink" href="#c">¶</a></h1><p>Start with:</p><pre># one\n  # two</pre></div></div>',
        '<meta name="generator" content="Docutils">',
    )
    assert snapshot.text == "Comments\n\nStart with:\n\n# one\n  # two"
    assert [snapshot.text[start:end] for start, end in snapshot.code] == ["# one\n  # two"]


def test_a_term_heads_its_definition_and_nothing_after_it():
    snapshot = page(
        "<h2>Settings</h2><dl><dt>naptime<dd><p>The delay.</p><dl><dt>off<dd>Never.</dl>"
        "<p>In seconds.</p></dl><p>Done.</p>"
    )
    above = [snapshot.heading_at(snapshot.text.index(words)) for words in ("The delay", "Never", "In sec", "Done")]
    assert above == ["naptime", "off", "naptime", "Settings"]


def test_a_row_carries_its_column_names_through_spans():
    snapshot = page(
        "<table><caption>Tides</caption><tr><th rowspan=2>Port<th colspan=2>Height<tr><th>low<th>high"
        "<tr><td rowspan=2>Brest<td>1<td>7<tr><td><td>8</table>"
    )
    assert snapshot.text == "Tides\n\nPort: Brest; Height low: 1; Height high: 7\nPort: Brest; Height high: 8"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Pluto has five moons.</p>", "Pluto has five moons."),
        ("<p>About 10<sup>6</sup> ﬁsh</p>", "About 10⁶ fish"),
        ("<p>It rose\n by <b>4</b>%<br>in a year.<br>Then it fell.</p>", "It rose by 4% in a year.\n\nThen it fell."),
        ("<p>潮汐每天\n两次。</p>", "潮汐每天两次。"),
        ("<ul><li>one<ul><li>two</ul><li>three</ul>", "one\n\ntwo\n\nthree"),
        ("<p>Before.</p></body></html><p>After.</p>", "Before.\n\nAfter."),
        ("<div>" * 400 + "Deep down.", "Deep down."),
        ("<p>a&#1;b\x00c&shy;d&#xD800;</p>", "a bcd\ufffd"),
    ],
)
def test_short_and_odd_pages_keep_their_words(body, text):
    assert page(body).text == text


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ('<meta property="article:published_time" content="2024-03-05T23:00:00-08:00">', date(2024, 3, 5)),
        ('<script type="application/ld+json">{"datePublished": "March 5, 2024"}</script>', date(2024, 3, 5)),
        ('<meta name="citation_date" content="2024/3/5">', date(2024, 3, 5)),
        ('<meta name="date" content="03/05/2024">', None),
        ('<meta name="date" content="March 2024">', None),
    ],
)
def test_a_date_is_taken_only_when_beyond_doubt(head, published):
    snapshot = page(f"<h1>Two tides a day</h1><p>{PROSE}</p>", f"<title>Two tides a day | Port News</title>{head}")
    assert (snapshot.title, snapshot.published) == ("Two tides a day", published)


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Just a moment...", "<h1>example.org</h1><p>This may take a few seconds.</p>", "bot check"),
        ("Shop", "<p>Please verify you are a human to continue.</p>", "bot check"),
        ("Page not found | Shop", "<p>Try the search, or go back home.</p>", "soft 404"),
        ("Shop", "<p>Sorry, the page you are looking for does not exist.</p>", "soft 404"),
        ("Shop", "<h1>404</h1><p>Nothing here.</p>", "soft 404"),
        ("News", "<h1>Before you continue</h1><p>We use cookies and data to deliver our services.</p>", "cookie wall"),
        ("News", '<div id="consent"><p>We use cookies.</p><button>Accept all</button></div>', "cookie wall"),
        ("App", '<div id="root"></div><script src="app.js"></script>', "JavaScript"),
        ("App", "<p>You need to enable JavaScript to run this app.</p>", "JavaScript"),
        ("News", "<p>Subscribe to continue reading.</p>", "subscription wall"),
        ("News", "<h1>Sorry</h1><p>Our site is down for scheduled maintenance. Try again later.</p>", "maintenance"),
        ("Blog", "<p>Briefly unavailable for scheduled maintenance. Check back in a minute.</p>", "maintenance"),
    ],
)
def test_walls_and_shells_are_not_evidence(title, body, reason):
    with pytest.raises(UnreadableError, match=reason):
        page(body, f"<title>{title}</title>")


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("HTTP 404", "The status 404 means that a server has no such page. " * 12),
        ("Cookies", "A cookie is a small piece of data that a server asks a browser to keep."),
        ("CAPTCHA", "A CAPTCHA is a test that tells people from programs. " * 12),
        ("Roadworks", "The bridge is closed for maintenance until 3 May."),
        ("Flight 404", "Flight 404 left Zurich in 1990."),
    ],
)
def test_a_page_about_walls_is_no_wall(title, text):
    assert page(f"<p>{text}</p><script></script>", f"<title>{title}</title>").text == text.strip()


RUSSIAN = "Приливы возникают под действием притяжения Луны и Солнца, и повторяются дважды в сутки."
CHINESE = "潮汐是海水在月球和太阳的引力作用下发生的周期性涨落现象，每天通常出现两次高潮和两次低潮。"
JAPANESE = "潮の満ち引きは、月と太陽の引力によって起こる現象で、ふつう一日に二回くり返されます。"
POLISH = "Pływy są wywołane przyciąganiem Księżyca i Słońca, a ich wysokość zależy od kształtu wybrzeża."
GERMAN = "Die Höhe der Flut beträgt „drei Meter“ – für 5 € steht sie im Kalender."


@pytest.mark.parametrize(
    ("text", "encoding", "header", "declared"),
    [
        (GERMAN, "cp1252", "", "iso-8859-1"),
        (GERMAN, "cp1252", "utf-8", ""),
        (GERMAN, "utf-8", "iso-8859-1", "iso-8859-1"),
        (GERMAN, "utf-16", "", ""),
        (GERMAN, "utf-16-le", "", "nonsense"),
        (RUSSIAN, "cp1251", "iso-8859-1", "windows-1251"),
        (RUSSIAN, "cp1251", "iso-8859-1", ""),
        (RUSSIAN, "koi8-r", "", ""),
        (CHINESE, "gbk", "", "gb2312"),
        (CHINESE, "gbk", "", ""),
        (JAPANESE, "shift_jis", "", ""),
        (JAPANESE, "euc_jp", "", ""),
        (POLISH, "cp1250", "", ""),
    ],
)
def test_declared_undeclared_and_misdeclared_encodings_are_read(text, encoding, header, declared):
    content = f'<html><head><meta charset="{declared}"></head><body><p>{text}</p>'.encode(encoding)
    assert read(content, content_type=f"text/html; charset={header}").text == text


def test_links_and_cells_are_kept_for_those_who_ask():
    [text, table] = parse(b'<p>See <a href="/x">this</a> list first.</p><table><tr><th>A<th>B<tr><td>1<td>2').blocks
    assert text.links == [("this", "/x")]
    assert (table.table.columns, table.table.rows[0].cells(table.text)) == ([["A"], ["B"]], ["1", "2"])


@given(st.lists(st.tuples(st.sampled_from(["p", "h2", "li"]), st.text("ab <&é潮", min_size=1)), min_size=1))
def test_blocks_keep_their_order_and_headings_their_offsets(parts):
    snapshot = page("<p>Start.</p>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in parts))
    shown = [(tag, " ".join(text.split())) for tag, text in parts if text.strip()]
    assert snapshot.text.split("\n\n") == ["Start.", *(text for _, text in shown)]
    assert headings(snapshot) == [text for tag, text in shown if tag == "h2"]


@given(st.text(max_size=30), st.sampled_from(["", "a.md", "http://x.test/a.HTML?b.txt", "a.rst.txt"]))
def test_the_readers_key_holds_all_that_the_name_decides(content_type, name):
    key = reader_key(content_type, name)
    assert reader_key(key.partition(" ")[2], "") == key


@pytest.mark.parametrize("label", ["Last reviewed", "Updated", "Last modified on"])
def test_the_date_line_of_an_article_dates_it_though_it_is_no_part_of_the_text(label):
    prose = "<p>The yard is open to the members of the club and to their visitors, who sign the book at the gate.</p>"
    menu = "<div><a href='/'>Home</a> <a href='/rules'>Rules</a></div>"
    source = f"<html><body>{menu}<article><h1>Yard</h1><p>{label} 7 April 2021</p>{prose}</article></body></html>"
    found = read(source.encode(), name="yard.html")
    assert (found.dated, "2021" in found.text) == ("2021-04-07", False)


@pytest.mark.parametrize("name", ["toc", "toctree-wrapper compound"])
def test_a_table_of_contents_is_not_read_even_where_it_is_the_whole_page(name):
    entries = "".join(
        f"<li><a href='{n}.html'>How the harbour master records the tide in basin {n}</a></li>" for n in range(30)
    )
    found = page(f"<h1>Harbour manual</h1><div class='{name}'><ul>{entries}</ul></div>", "<script></script>")
    assert found.text == "Harbour manual"

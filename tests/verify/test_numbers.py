from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from worker.language.agreement import disagreement, restated
from worker.language.compounds import whole_quantities
from worker.language.quantities import quantities
from worker.language.vetoes import veto

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
TENS = "_ _ twenty thirty forty fifty sixty seventy eighty ninety".split()
UNITS = [
    ("{}%", "{} percent", "{} per cent"),
    ("{} percentage points", "{} pp"),
    ("${}", "{} dollars", "USD {}"),
    ("€{}", "{} euros", "{} EUR"),
    ("{} km", "{} kilometres"),
    ("{} miles",),
    ("{} kg", "{} kilograms"),
    ("{} mg", "{} milligrams"),
    ("{} MW", "{} megawatts"),
    ("{} MWh", "{} megawatt-hours"),
    ("{} °C", "{} degrees Celsius"),
    ("{} °F",),
    ("{} tickets",),
]
values = st.one_of(st.integers(2, 999), st.integers(2, 10**10), st.integers(1, 9999).map(lambda n: n * 100_000))


def in_words(n):
    for size, word in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if n >= size:
            return f"{in_words(n // size)} {word}" + (f" {in_words(n % size)}" if n % size else "")
    return SMALL[n] if n < 20 else TENS[n // 10] + (f"-{SMALL[n % 10]}" if n % 10 else "")


def spellings(n):
    return [str(n), f"{n:,}", f"{n:,}".replace(",", "\u202f"), in_words(n), f"{Decimal(n) / 10**6:f} million"]


def agree(claim, quote):
    return veto(claim, quote) is None


def sentence(data, n, unit):
    amount = data.draw(st.sampled_from(unit)).format(data.draw(st.sampled_from(spellings(n))))
    return f"The audit put the total at {amount} in the end."


@seeded
@given(values, st.sampled_from(UNITS), st.data())
def test_another_spelling_of_the_same_value_passes(n, unit, data):
    assert agree(sentence(data, n, unit), sentence(data, n, unit))


@seeded
@given(values, st.sampled_from(UNITS), st.data())
def test_a_changed_number_fails(n, unit, data):
    other = data.draw(st.one_of(values, st.sampled_from([n + 1, n * 10, n * 1000, int(f"20{n}")])))
    assume(other != n and other < 10**12)
    assert not agree(sentence(data, other, unit), sentence(data, n, unit))


@seeded
@given(values, st.permutations(UNITS), st.data())
def test_a_changed_unit_fails(n, units, data):
    assert not agree(sentence(data, n, units[0]), sentence(data, n, units[1]))


@seeded
@given(st.dates(), st.dates(), st.permutations(["{d:%B} {d.day}, {d.year}", "{d.day} {d:%b} {d.year}", "{d}"]))
def test_dates_agree_only_when_they_are_the_same_day(one, other, forms):
    one, other = (day.replace(year=1904 + day.year % 30 * 4) for day in (one, other))
    quote = f"The bridge opened on {forms[0].format(d=one)} at noon."
    assert agree(f"It opened on {forms[1].format(d=one)}.", quote)
    assert agree(f"It opened on {forms[1].format(d=other)}.", quote) == (one == other)


PIECES = "1 23 000 , . - / % $ e ^ ×10 万 亿 点 一 十 百分之 年 月 May million and one half".split()
PIECES += [*"İ²٣\nmk[](A", "не", "not"]


@settings(seeded, max_examples=500)
@given(
    st.lists(st.sampled_from([*PIECES, " ", " "])).map("".join) | st.text(),
    st.sampled_from("en de es fr ru zh".split()),
)
def test_any_text_is_read_without_error_and_spans_are_exact(text, language):
    assert all(text[each.start : each.end] == each.written for each in quantities(text, language))
    veto(text, text[::-1] + text[1:])
    restated(text, text[::-1] + text[1:])


@pytest.mark.parametrize(
    ("text", "language", "value", "unit"),
    [
        ("1,2 Millionen", "de", 1.2e6, ""),
        ("1.200 Euro", "de", 1200, "EUR"),
        ("eine Billion", "de", 1e12, ""),
        ("zweihunderteinundzwanzig Tage", "de", 221, "days"),
        ("dos mil millones de dólares", "es", 2e9, "USD"),
        ("quatre-vingt-dix-sept ans", "fr", 97, "years"),
        ("3,5 %", "fr", 3.5, "%"),
        ("1,2 млн рублей", "ru", 1.2e6, "RUB"),
        ("一百二十万元", "zh", 1.2e6, "CNY"),
        ("1亿2000万", "zh", 1.2e8, ""),
        ("百分之五", "zh", 5, "%"),
        ("$3.5bn", "en", 3.5e9, "USD"),
        ("−5 °C", "en", -5, "°C"),
        ("3×10^8", "en", 3e8, ""),
        ("1,20,000", "en", 120000, ""),
    ],
)
def test_a_quantity_is_read_by_value(text, language, value, unit):
    assert [(each.value, each.unit) for each in quantities(text, language)] == [(value, unit)]


def test_names_citation_marks_and_addresses_hold_no_quantity():
    assert quantities("COVID-19, B12 and 5G [4], see https://example.org/2020/15") == []


def test_the_judge_is_shown_a_figure_as_its_quote_spells_it():
    assert restated("It is about 0.4 km long.", "The span measures 420 metres.") == "It is 420 metres long."


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The city has 1.2 million people.", "In der Stadt leben 1,2 Millionen Menschen, und es werden mehr."),
        ("About 1,200 came.", "In all 1,234 came."),
        ("More than 1,000 came.", "In all 1,234 came."),
        ("It holds 8 gigabytes.", "It holds 8 GB."),
        ("It is 5 KM long.", "It is 5 km long."),
        ("The rate fell 5%.", "The rate fell by 5%."),
        ("The rate was 5%.", "The rate fell to 5%."),
        ("It costs 2.5 euros.", "It costs 2.50 euros."),
        ("It is 2 km long.", "It is 2,000 metres long."),
        ("Half of them left.", "50% of them left."),
        ("It cost at least $5 million.", "It cost $5 to 10 million."),
        ("It opened in 1932.", "It opened on 19 March 1932."),
        ("It opened in the 1930s.", "It opened in 1932."),
        ("It came in the 16th century.", "It came in 1570."),
        ("Sales were 7 million in Spain.", "Sales were 5 million in France and 7 million in Spain."),
    ],
)
def test_a_fair_restatement_agrees(claim, quote):
    assert agree(claim, quote)


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("It had 12 members.", "It had 120 members in 2012."),
        ("1,200 came.", "In all 1,234 came."),
        ("About 1,000 came.", "In all 1,400 came."),
        ("More than 3 came.", "In all 1,234 came."),
        ("Fewer than 100 came.", "More than 100 came."),
        ("It saves 50%.", "It saves up to 50%."),
        ("The dose is 5 mg per week.", "The dose is 5 mg per day."),
        ("It draws 5 MW.", "It draws 5 mW."),
        ("It was 5 °C.", "It was -5 °C."),
        ("It opened on 19 March 1932.", "It opened in 1932."),
        ("It opened before 1932.", "It opened after 1932."),
        ("It rose from 7 to 5.", "It rose from 5 to 7."),
        ("The link carries 10 GB.", "The link carries 10 Gb."),
        ("The link carries 10 gigabytes.", "The link carries 10 Gb."),
        ("It runs at 100 MBps.", "It runs at 100 Mbps."),
        ("The dose was 3 MSv.", "The dose was 3 mSv."),
        ("It binds at 40 nM.", "It binds at 40 nm."),
        ("It came with version 2.2.", "It came with version 2.20."),
        ("It needs Python 3.1.", "It needs Python 3.10."),
        ("It needs release 3.11.2.", "It needs release 3.11.20."),
        ("The rate fell by 5%.", "The rate fell to 5%."),
        ("The rate fell 5%.", "The rate fell to 5%."),
        ("There was a 5% drop in the rate.", "The rate dropped to 5%."),
        ("HER 3 tumours respond.", "HER2 tumours respond."),
        ("The drug shrank 2 tumours.", "The drug shrank HER2 tumours."),
        ("It killed thousands.", "It killed people."),
        ("It had 1\u200b2 members.", "It had 1 hall and 2 members."),
        ("One patient died.", "Three patients died."),
        ("It had 4 members.", "It had members. [4]"),
    ],
)
def test_a_distorted_figure_disagrees(claim, quote):
    assert not agree(claim, quote)


@pytest.mark.parametrize(
    ("written", "values"),
    [("10⁻³", [0.001]), ("2^10", [1024]), ("9^(0.5)", [3]), ("5 × 10⁶", [5e6]), ("10⁶", []), ("37¹⁴,¹⁵", [])],
)
def test_a_raised_number_is_never_read_as_its_base_or_joined_to_it(written, values):
    assert [each.value for each in quantities(f"It holds {written} cells.", "en")] == pytest.approx(values)


@pytest.mark.parametrize("figure", ["EUR 4,460", "4,460 EUR", "EUR 1,150", "USD 1,200", "1,500 kg"])
def test_a_bare_figure_is_read_in_the_language_of_its_quote(figure):
    assert disagreement(figure, f"The whole of the order comes to {figure} before tax.") is None


@pytest.mark.parametrize(
    ("text", "written", "unit"),
    [
        ("It is NZ$20.", "NZ$20", "NZD"),
        ("It is S$ 20.", "S$ 20", "SGD"),
        ("It is MX$20.", "MX$20", "MXN"),
        ("It is NT$20.", "NT$20", "NT$"),
        ("It is E£20.", "E£20", "E£"),
        ("It is CN¥20.", "CN¥20", "CNY"),
        ("It is CAD $20.", "CAD $20", "CAD"),
        ("It is $20 NZD.", "$20 NZD", "NZD"),
        ("It is US $20.", "US $20", "USD"),
        ("It is C$20 dollars.", "C$20", "CAD"),
        ("It paid IBM $20.", "$20", "USD"),
        ("In $20 notes.", "$20", "USD"),
        ("It is a $20 fee.", "$20", "USD"),
    ],
)
def test_a_sign_with_a_countrys_letters_is_that_countrys_money(text, written, unit):
    assert [(each.written, each.kind, each.unit) for each in quantities(text)] == [(written, "money", unit)]


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("The fee goes up to £20.", ""),
        ("The fee will go up to £20 in May.", ""),
        ("They put the fee up to £20 a month from £18.", ""),
        ("The fee is up to £20.", "at most"),
        ("The fee can go up to £20.", "at most"),
        ("Claim up to £20 from 2026.", "at most"),
        ("Claim up to £20 from 3 shops.", "at most"),
    ],
)
def test_a_rise_is_no_limit(text, bound):
    assert quantities(text)[0].bound == bound


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 hour, 30 minutes and 36 seconds", [1.51]),
        ("2 years and 6 months", [2.5]),
        ("7 pounds 4 ounces", [7.25]),
        ("5 euros and 20 cents", [5.2]),
        ("30 minutes and 2 hours", [30, 2]),
        ("2 hours and 90 minutes", [2, 90]),
        ("5 km and 0.5 km", [5, 0.5]),
        ("5 km and 20 minutes", [5, 20]),
    ],
)
def test_the_parts_of_a_compound_quantity_are_added_up(text, values):
    assert [each.value for each in whole_quantities(text)] == pytest.approx(values)

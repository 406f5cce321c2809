"""What a page or a text shows is read once and whole, and no number changes."""

import pytest

from tests.reading import texts
from worker.pipeline.read import parse, read

POWER = "<math><semantics><msup><mn>10</mn><mn>9</mn></msup><annotation>10^9</annotation></semantics></math>"
DRAWN = '<span class="msupsub"><span class="vlist-t"><span><span><span>9</span></span></span></span></span>'


def text(source, name="a.html"):
    return read(source.encode(), name=name).text


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("10<sup><i>−</i>4</sup>", "10⁻⁴"),
        ("10<sup>0.5</sup>", "10^(0.5)"),
        ("2<sup>n</sup>", "2^n"),
        ("21<sup>st</sup>", "21st"),
        ("101<sub>2</sub>", "101₂"),
        ("52<sup>3,11</sup>", "52³,¹¹"),
        ('52<sup><a href="#a">3</a>,<a href="#b">11</a></sup>', "52[3],[11]"),
        ('52<a href="#a"><sup>3</sup></a>', "52[3]"),
        ('10<span style="vertical-align: super">6</span>', "10⁶"),
        ('2<span class="sr-only"> and </span><span>3</span>⁄4', "2 3⁄4"),
        ('<span>3</span><span class="sr-only">/</span><span>4</span>', "3/4"),
        (POWER, "10⁹"),
        (f'<span class="katex"><span>{POWER}</span><span class="katex-html">10{DRAWN}</span></span>', "10⁹"),
        (f'<span class="katex"><span class="katex-html">10{DRAWN}</span></span>', "10⁹"),
        (f"<mjx-container>109<mjx-assistive-mml>{POWER}</mjx-assistive-mml></mjx-container>", "10⁹"),
        (f'<span class="mwe-math-element"><span style="display: none">{POWER}</span><img></span>', "10⁹"),
        ('<span class="MathJax_Preview">109</span><script type="math/tex">10^9</script>', "10^9"),
        ("<math><mn>2</mn><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", "2 3/4"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac></math>",
            "(a+1)/(√2)",
        ),
        ('<span style="text-decoration:underline line-through">9</span> 7', "7"),
        ('<span class="line-through">9</span> 7', "7"),
        ("<style>p .was{text-decoration:line-through}</style><b class=was>9</b> <b>7</b>", "7"),
    ],
)
def test_a_number_on_a_page_keeps_its_value(markup, shown):
    assert text(f"<p>It is {markup} in all.</p>") == f"It is {shown} in all."


def test_a_cell_that_is_struck_out_keeps_its_column():
    cells = '<td>Van<td style="text-decoration: line-through">190<td>140'
    assert text(f"<table><tr><th>Kind<th>Was<th>Now<tr>{cells}</table>") == "Kind: Van; Now: 140"


@pytest.mark.parametrize(
    "body",
    [
        "<details><summary>Winter</summary>{}</details>",
        '<h3><button aria-expanded="false" aria-controls="w">Winter</button></h3><div id="w" hidden>{}</div>',
        '<div role="tablist"><button role="tab" aria-controls="s">Summer</button><button role="tab" aria-controls="w">'
        'Winter</button></div><div id="s" role="tabpanel">It opens at six.</div><div id="w" hidden>{}</div>',
        '<a data-toggle="collapse" href="#w">Winter</a><div id="w" style="display:none">{}</div>',
        '<div class="faq"><button>Winter</button><div style="display:none">{}</div></div>',
    ],
)
def test_a_closed_panel_is_read_under_its_label(body):
    snapshot = read(("<p>The lock has hours.</p>" + body.format("<p>It opens at nine.</p>")).encode(), name="a.html")
    assert snapshot.heading_at(snapshot.text.index("It opens at nine.")) == "Winter"


def test_menus_and_other_hidden_text_stay_closed():
    menu = '<button aria-expanded="false" aria-controls="m">More</button>'
    menu += '<div id="m" hidden><a href="/">All of our other pages</a></div>'
    assert (
        text(f"<p>The lock has hours.</p>{menu}<div hidden>The lock never opens at all.</div>") == "The lock has hours."
    )


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("It is 4%%, not 9%% m.", "It is 4%%, not 9%% m."),
        ("It is %%not 9%% 4 m.", "It is 4 m."),
        ("%%\nNot 9.\n\nNor 8.\n%%\nIt is 4 m.", "It is 4 m."),
        ("It is {/* not 9 */}4 m.<span hidden>Or 9.</span><!-- 8 -->", "It is 4 m."),
        ("```\n%% kept %%\n```", "%% kept %%"),
        ("Type %%time first.\n\nThen %%bash too.", "Type %%time first.\n\nThen %%bash too."),
        ("It is 2*3*4 m.", "It is 2*3*4 m."),
        ("It is 37[^1] m.\n\n[^1]: Estimated.", "It is 37[^1] m.\n\n[^1]: Estimated."),
        ("- [x] Paid\n- [ ] Signed", "☒ Paid\n\n☐ Signed"),
    ],
)
def test_markdown_hides_its_comments_and_nothing_else(source, shown):
    assert text(source, "a.md") == shown


@pytest.mark.parametrize("levels", [10, 30, 200])
def test_nothing_is_lost_in_or_after_a_deep_list(levels):
    found = text(
        "".join(f"{'  ' * level}- item{level}.\n" for level in range(levels)) + "\n# After\n\nThe end.", "a.md"
    )
    assert all(f"item{level}." in found for level in range(levels))
    assert found.endswith("After\n\nThe end.")


@pytest.mark.parametrize("tag", ["<div>", "<font size=2>", "<ul><li>"])
def test_nothing_is_lost_after_thousands_of_unclosed_tags(tag):
    found = text(f"<p>Start.</p>{tag * 2500}<p>The end.</p><table><tr><th>Port<th>Fee<tr><td>Brenn<td>7</table>")
    assert found == "Start.\n\nThe end.\n\nPort: Brenn; Fee: 7"


def test_raised_and_lowered_roles_keep_their_place():
    assert "10⁶ litres of H₂O." in text(texts.REST, "a.rst")


def test_a_saved_page_is_read_with_its_encoding_and_its_style_sheets():
    assert text(texts.MHTML, "page") == "The pool is kept at 28 °C, and a ticket costs 7 euros."


def test_a_saved_page_that_is_cut_short_says_so():
    [notice] = parse(texts.MHTML.encode()[:-20], name="a.mht").notices
    assert notice.kind == "damaged"

import pickle
import random

import pytest

from semkern.io._wikitext import MAX_NESTING
from semkern.io.wikitext import MAX_LENGTH, Page


def clean(source):
    return Page("Test", source).text


@pytest.mark.parametrize(
    ("source", "prose"),
    [
        ("The '''wren''' is ''small'', '''''very'''''.", "The wren is small, very."),
        ("[[Bird]]s and [[Egg (food)|eggs]]", "Birds and eggs"),
        ("See [https://example.org the site][https://example.org/2].", "See the site."),
        ("It is {{convert|40|km|mi}} long", "It is 40 km long"),
        ("{{convert|5|to|7|kg|lb|abbr=on}}, {{Cvt|6|ft|2|in|m|0}}", "5 to 7 kg, 6 ft 2 in"),
        ("{{lang|la|papa}} or {{lang-de|''[[Papst]]''}}", "papa or Papst"),
        ("{{nowrap|{{frac|1|2}} of {{formatnum:1000}}}}", "1/2 of 1000"),
        ("{{math|1=a=b}}", "a=b"),
        ("{{small|[[E=mc2]] <nowiki>a|b</nowiki>}}", "E=mc2 a|b"),
        ("[[*nix]] and f() (or ) [[a|]]", "*nix and f() a"),
        ("{{Nihongo|Tokyo|東京|Tōkyō}}, {{Nihongo||東京|Tōkyō}}", "Tokyo, Tōkyō"),
        ("{{nihongo| |東京}}, {{Nihongo|3=Tōkyō|2=東京}}", "東京, Tōkyō"),
        ("{{Nihongo foot||東京|Tōkyō}}, {{Nihongo3||東京|Tōkyō}}", "Tōkyō, Tōkyō"),
        ("{{zh|c=北京|p=Běijīng}}, {{Korean|hangul=서울|rr=}}", "Běijīng, 서울"),
        ("{{lang-ru||Moskva}}, {{langx|ru|Москва|Moskva}}", "Moskva, Москва"),
        ("{{lang|2=papa|1=la}}, {{transl|ja|Tōkyō|}}", "papa, Tōkyō"),
        ("''{{cn}}'' θ''<sub>''i''</sub>", "θi"),
        ("H<sub>2</sub>O<br/>ice", "H2O ice"),
        ("salt&nbsp;&amp; pepper &#8211; R&D &amp;lt;", "salt & pepper – R&D &lt;"),
        ("<nowiki>[[a]] {{b}} ''c''</nowiki>", "[[a]] {{b}} ''c''"),
        ("1 < 2, List<int>, a[0] and {x}", "1 < 2, List<int>, a[0] and {x}"),
        ("Paris ({{IPA-fr|pa.ʁi}}) is big", "Paris is big"),
        ("Kant ({{IPAc-en|k|a}}; {{respell|KANT}}; 1724) wrote", "Kant (1724) wrote"),
        ("Rome {{citation needed}}, in Italy {{when}}.", "Rome, in Italy."),
    ],
)
def test_inline_markup_becomes_what_a_reader_sees(source, prose):
    assert clean(source) == prose


NOT_PROSE = [
    "[[Category:Birds]]",
    "[[ category : Birds|Wren]]",
    "[[:Category:Birds]]",
    "[[File:a.jpg|thumb|200px|A [[wren]] at [http://example.org home]]]",
    "[[de:Zaunkönig]]",
    "<ref>Smith, {{cite book|title=Birds}}</ref>",
    '<REF name="a/b">Smith }} ]]</ref >',
    "<ref name=a/>",
    "<!-- {{ [[ <ref> -->",
    "<math>\\frac{{a}}{b}}</math>",
    "<gallery>\na.jpg|A wren\n</gallery>",
    "{{Infobox bird\n| name = {{lang|la|[[Troglodytes]]}}\n| note = [[open\n|}}",
    "\n{| class=wikitable\n|-\n| a || {{b\n|}}\n{|\n| c\n|}\nd\n|}\n",
    "\n<!-- c -->{| class=wikitable\n|-\n| a\nb\n<!-- c -->|}\n",
    "<!-- c\n--> {| class=wikitable\n| a\nb\n|}\n",
    "\n{{clear}}<div>:{| class=wikitable\n| a\nb\n{{c}}|}</div>\n",
    "\n[[File:a.jpg]]<ref>a</ref>{| class=wikitable\n| a\nb\n|}\n",
    "<table><tr><td><table><tr><td>a</td></tr></table>b</td></tr></table>",
    "\n{{table start}}\n|-\n! a\n| b\n|}\n",
    "__NOTOC__",
]


@pytest.mark.parametrize("markup", NOT_PROSE)
def test_what_is_not_prose_leaves_no_trace(markup):
    page = Page("Test", f"before {markup} after")
    assert page.text.split() == page.lead.split() == ["before", "after"]
    assert page.links == []


def test_paragraphs_list_items_and_headings_with_prose_under_them_are_kept_apart():
    source = (
        "One\n<!-- note -->\nline.\n\n\nTwo.\n== Life ==\n=== Diet ===\n* flies\n*# moths\n"
        "=== Gallery ===\n[[File:a.jpg]]\n== References ==\n{{reflist}}"
    )
    assert clean(source) == "One line.\n\nTwo.\n\nLife\n\nDiet\n\nflies\n\nmoths"


@pytest.mark.parametrize(
    "source",
    [
        "Lead.\n==History==\nRest.",
        "Lead.\n== History == <!-- linked from elsewhere -->\nRest.",
        "{{Infobox\n|a=\n== Inside ==\n}}<!--\n== Hidden ==\n-->Lead.\n==History==\nRest.",
        "{{Lead.\n==History==\nRest.",
        "Lead.",
    ],
)
def test_the_lead_ends_at_the_first_real_heading(source):
    assert Page("Test", source).lead == "Lead."


def test_the_lead_does_not_read_the_rest_of_the_page():
    assert Page("Test", "Lead.\n==History==\n" + "{{a|" * 1000).lead == "Lead."


def test_links_are_article_titles_in_order_and_each_once():
    source = (
        "[[box_jellyfish#Venom|it]] [[Box jellyfish]] [[#Diet|below]] [[wikt:sting|sting]] "
        "[[Help:IPA|key]] [[:fr:Méduse|French]] [[Alien: Covenant]] {{nowrap|[[AT&amp;T]]}}"
    )
    assert Page("Test", source).links == ["Box jellyfish", "Alien: Covenant", "AT&T"]


def test_a_page_is_pickled_without_being_cleaned():
    page = Page("Test", "{{a|" * 1000)
    assert pickle.loads(pickle.dumps(page)) == page


@pytest.mark.parametrize("opener", ["{{", "[[", "<ref>", "<b>", "''", "}}", "]]", "\n{|\n"])
def test_unbalanced_markup_does_not_swallow_the_prose(opener):
    assert clean(f"one {opener}two [[three]]").split() == ["one", "two", "three"]


@pytest.mark.parametrize(
    "unit", ["<ref>a", "<b>a", "<b a='", "{{a|[[b}}", "=a", "''a'''", "(, ", "{"]
)
def test_long_runs_of_unclosed_markup_are_read(unit):
    assert clean("start\n" + unit * 20_000 + " end").startswith("start")


@pytest.mark.parametrize(
    ("unit", "count", "cause"),
    [
        ("a", MAX_LENGTH + 1, "characters"),
        ("{{a|", MAX_NESTING + 1, "nested"),
        ("[[a|", MAX_NESTING + 1, "nested"),
        ("[http://a ", MAX_NESTING + 1, "nested"),
    ],
)
def test_a_page_past_a_limit_is_refused_by_name(unit, count, cause):
    with pytest.raises(ValueError, match=f"'Test'.*{cause}"):
        clean(unit * count)


def test_nesting_up_to_the_limit_is_read():
    depth = MAX_NESTING
    assert clean("a " + "{{clade|" * depth + "}}" * depth + "b") == "a b"
    assert clean("{{small|" * 20 + "a" + "}}" * 20) == "a"
    assert clean("{{small|a" + "{{small|" * (depth - 1) + "}}" * depth) == "a"


def test_any_mix_of_well_formed_markup_leaves_exactly_its_words():
    rng = random.Random(0)
    wrappers = ["{}", "''{}''", "[[T|{}]]", "{{{{lang|la|{}}}}}", "<i>{}</i>", "[http://a.org {}]"]
    for _ in range(200):
        words = [f"word{i}" for i in range(rng.randint(1, 10))]
        source = " ".join(
            f"{rng.choice(wrappers).format(w)} {rng.choice(NOT_PROSE)}" for w in words
        )
        assert clean(source).split() == words


def test_any_jumble_of_markup_gives_tidy_text_that_starts_with_its_lead():
    rng = random.Random(1)
    pieces = "[[ ]] [ ] {{ }} {{lang| {{convert| {{frac| | = <ref> </ref> <!-- --> '' & : a".split()  # noqa: SIM905
    pieces += [" ", "\n", "\n{|", "\n|}", "\n==b==\n", "[http://a ", "<nowiki>", "\0", "\ud800"]
    for _ in range(2000):
        page = Page("Test", "".join(rng.choices(pieces, k=rng.randint(0, 25))))
        assert page.text == page.text.strip()
        assert not any("\ufdd0" <= char <= "\ufdef" for char in page.text + "".join(page.links))
        assert page.text.startswith(page.lead), page.wikitext

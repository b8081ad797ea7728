"""Text as people write it: symbols, names with signs, tags, links and unspaced scripts."""

import html
import re
from pathlib import Path

import numpy as np
import pytest

import semkern
from semkern.lexicon import bundled_lexicon
from semkern.text._scan import fold_words


def words(text):
    return fold_words([text], bundled_lexicon().table("fold"))[0]


def spanned(text):
    return [text[start:stop] for start, stop, _ in bundled_lexicon().words.scanner.spans(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my order😍today 😡", "my order 😍 today 😡"),
        ("👍🏽 or 👍🏿👍", "👍 or 👍"),
        ("❤️ and ❤", "❤ and ❤"),
        ("🤦🏻‍♀️ 👩‍💻", "🤦 👩 💻"),
        ("🇫🇷🇩🇪🇩🇪", "🇫🇷 🇩🇪"),
        ("1️⃣ Acme® ─ \U0001fae8", "1 acme \U0001fae8"),
        ("$5, 10€ or £3", "$ 5 10 € or £ 3"),
        ("good:) bad :-((( so =) ;-) :'( :p :DD", "good :) bad :( so :) ;) :'( :P :D"),
        ("i <3 it </3 ^_^ >_< :/", "i <3 it </3 ^_^ >_< :/"),
        ("Note:(see) To:Dave for(;;) c:/ 2<3 x <30", "note see to dave for c 2 3 x 30"),
        ("C++, C#, C; c++17 F# g++ A+", "c++ c# c c++ 17 f# g++ a+"),
        (".NET and ASP.NET, a net", ".net and asp .net a net"),
        ("a+b x+1 order# 5", "a b x 1 order 5"),
        ("#WorldCupFinal", "worldcupfinal world cup final"),
        ("@NASAMars2020 #MPs #eco WorldCup", "nasamars2020 nasa mars 2020 mps eco worldcup"),
        ("#ÉtéÀParis's", "eteaparis ete a paris"),
        ("see https://t.co/LVLghZyOnr now", "see t.co now"),
        ("(HTTP://www.Example.org/a?b=1&c=2#D) www.example.org.", "example.org example.org"),
        ("bit.ly/3xYz node.js/react and/or", "bit.ly node js react and or"),
        ("はhttp://a.jp/xを", "は a.jp を"),
        ("パスワードを", "パス スワ ワー ード ドを"),
        ("ﾊﾟｽﾜｰﾄﾞ ハ\u309aス", "パス スワ ワー ード パス"),
        ("東京のiPhoneです", "東 京 の iphone です"),
        ("สวัสดี", "สวั วัส สดี"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<div class="table"><p style="font-family:Arial">my car</p></div>', "my car"),
        ("<TD NOWRAP>a<BR>b<br/>c</TD><o:p></o:p>", "a b c"),
        ("<a href='x>y' title=\"<b>\">link</a><img src=a.png />", "link"),
        ('<p style="font:&quot;Arial&quot;">car', "car"),
        ("<style>p {color: red}</style>car<SCRIPT src=x>if (a<b) go()</SCRIPT>", "car"),
        ("<!DOCTYPE html><?xml version='1'?><!-- a > b -->car<![CDATA[bus]]>", "car bus"),
        ('<my-card size="2">car</my-card>', "car"),
        ("<b>W</b>ord", "word"),
        ('&lt;A HREF="http://a.b"&gt;car&lt;/A&gt; &lt;XON&gt;', "car xon"),
        ("a&nbsp;caf&eacute; don&#39;t won&#146;t &#x1F60D;", "a cafe don't won't 😍"),
        ("you &amp; me &amp;amp; it&amp;#39;ll AT&T &nosuch; &#0;", "you me it'll at t nosuch 0"),
        ("a < b and c > d", "a b and c d"),
        ("x<a and y>b", "x a and y b"),
        ("List<String> Set<Object> vector<int>", "list string set object vector int"),
        ("Joe <joe@example.org>", "joe joe example org"),
        ("the <script> tag <!-- and more", "the tag and more"),
    ],
)
def test_markup_goes_and_what_only_looks_like_it_stays(text, expected):
    assert words(text) == expected


def test_each_named_entity_reads_as_its_character():
    for name, character in html.entities.html5.items():
        if name.endswith(";") and len(character) == 1:
            assert words(f"ax&{name}y") == words(f"ax{character}y"), name


def test_a_page_has_the_words_of_the_text_that_was_put_into_it(tickets):
    rng = np.random.default_rng(0)
    tags = ["<p>", "</div>", "<br />", '<span style="color:red">', "&nbsp;", "<!-- note -->", ""]
    for text in tickets[0]:
        page = re.sub(" ", lambda _: f" {rng.choice(tags)}", html.escape(text))
        assert words(page) == words(text)


def test_spans_are_of_the_running_words():
    text = "é😍 <b>trade</b> names, caf&eacute; <i>car</i> http://a.b #WorldCup C++ パスワード :)"
    assert spanned(text) == [
        "é", "trade</b> names", "caf&eacute;", "car", "WorldCup", "C++", "パスワード",
    ]  # fmt: skip


def test_a_model_of_format_1_reads_as_it_always_did():
    model = semkern.load(Path(__file__).parents[1] / "data" / "format-1-classifier.semkern")
    text = "<p>C++ :) 😍 #WorldCup http://t.co/x &amp; パス</p>"
    plain = "p, C, WorldCup, http, t, co, x, amp, パス, p"
    assert (model.decision_function([text]) == model.decision_function([plain])).all()


@pytest.mark.parametrize(
    ("first", "second", "like_first", "like_second"),
    [
        ("my order 😍", "my order 😡", "today 😍", "today 😡😡"),
        ("my order :)", "my order :(", "today :-)", "today :(("),
        ("a job in C++", "a job in C#", "c++", "c#"),
        ("the world cup", "a fashion show", "#WorldCupFinal", "#FashionWeek"),
        ("my car", "a table", '<p class="table">car</p>', "<style>car</style>table"),
        ("パスワードをわすれました", "にもつがとどきません", "パスワードリセット", "にもつはどこ"),
        ("ฉันลืมรหัสผ่าน", "พัสดุยังไม่มาถึง", "เปลี่ยนรหัสผ่าน", "ติดตามพัสดุ"),
    ],
)
@pytest.mark.filterwarnings("ignore:WordNet covers")
def test_a_classifier_tells_them_apart(first, second, like_first, like_second):
    model = semkern.SemanticSVC().fit([first, second], [0, 1])
    assert model.predict([like_first, like_second]).tolist() == [0, 1]

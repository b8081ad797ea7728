import bz2
import gzip
import random
import subprocess
import sys
import tracemalloc
import zlib
from collections import Counter
from itertools import permutations
from xml.sax.saxutils import escape

import pytest

from semkern.io.wikipedia import is_dump, read_dump, read_page
from semkern.io.wikitext import Page


def page(title, *revisions, header="<ns>0</ns>"):
    texts = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{escape(title)}</title>{header}{texts}</page>"


def dump(*pages, version="0.11"):
    schema = f' xmlns="http://www.mediawiki.org/xml/export-{version}/"' if version else ""
    names = '<namespaces><namespace key="0"/><namespace key="1">Talk</namespace></namespaces>'
    return f"<mediawiki{schema}><siteinfo>{names}</siteinfo>{''.join(pages)}</mediawiki>".encode()


def multistream(data):
    return b"".join(bz2.compress(data[i : i + 50]) for i in range(0, len(data), 50))


@pytest.fixture
def write(tmp_path):
    def write(data, name="wiki.xml"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


def read_until_error(path):
    titles = []
    with pytest.raises(ValueError, match="cut off or corrupt") as error:
        for article in read_dump(path):
            titles.append(article.title)
    return titles, str(error.value)


@pytest.mark.parametrize("version", ["0.3", "0.11", None])
@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.xml", bytes),
        ("a.xml.bz2", bz2.compress),
        ("a.XML.BZ2", multistream),
        ("a.xml.Gz", gzip.compress),
    ],
)
def test_every_format_gives_the_last_revision_of_each_page(write, name, pack, version):
    data = dump(page("Café", "old", "new <b>é</b>"), page("R&D", "two"), version=version)
    pages = list(read_dump(str(write(pack(data), name))))
    assert pages == [Page("Café", "new <b>é</b>"), Page("R&D", "two")]


def test_pages_that_are_not_articles_are_skipped_and_counted(write):
    data = dump(
        page("Wren", "A bird.{{disambiguation needed}} <!-- {{dab}} --> {{Other uses}}"),
        page("Wrens", "#WEITERLEITUNG [[Wren]]", header='<ns>0</ns><redirect title="Wren"/>'),
        page("Talk:Wren", "Hello", header="<ns>1</ns>"),
        page("Mercury", "Mercury may be: {{Disambiguation|geo}}"),
        page("Smith", "{{hndis|Smith}}"),
        page("Newton", "{{Place name disambiguation}}"),
        page("Pope (disambiguation)", "A list."),
        page("Blank", ""),
        page("No revision"),
    )
    skipped = Counter()
    assert [article.title for article in read_dump(write(data), skipped)] == ["Wren"]
    assert skipped == {"redirect": 1, "namespace": 1, "disambiguation": 4, "empty": 2}


@pytest.mark.parametrize(
    "markup",
    [
        "{{Italic disambiguation}}",
        "{{Incomplete disambiguation|date=May}}",
        "{{R to disambiguation}}",
        "{{Dab needed}}",
        "<nowiki>{{Disambiguation}}</nowiki>",
        "<pre class=a>\n{{dab}}</pre>",
        "<!-- __DISAMBIG__ -->",
    ],
)
def test_an_article_that_only_mentions_disambiguation_is_kept(write, markup):
    assert len(list(read_dump(write(dump(page("Wren", f"A bird. {markup}")))))) == 1


@pytest.mark.parametrize(
    "markup",
    [
        "{{ Template:Disambig }}",
        "{{Human_name_disambiguation cleanup}}",
        "{{Letter–number combination disambiguation}}",
        "<nowiki/>{{dab}}",
        "<nowiki />{{dab}}",
        "__DISAMBIG__",
    ],
)
def test_a_disambiguation_page_is_known_however_it_is_marked(write, markup):
    assert not list(read_dump(write(dump(page("Wren", f"Wren may be: {markup}")))))


def test_a_history_in_any_order_gives_the_newest_text_that_is_there(write):
    history = [
        (90, "2004", "<text>imported later, so its number is high</text>"),
        (9, "2010", "<text>older</text>"),
        (10, "2010", "<text>newest</text>"),
        (11, "2011", '<text deleted="deleted"/>'),
        (12, "2012", '<text bytes="0"/>'),
    ]
    revisions = [
        f"<revision><id>{number}</id><timestamp>{year}-01-01T00:00:00Z</timestamp>"
        f"<contributor><id>{100 - number}</id></contributor>{text}</revision>"
        for number, year, text in history
    ]
    pages = [page("A", header="".join(order)) for order in permutations(revisions)]
    assert list(read_dump(write(dump(*pages)))) == [Page("A", "newest")] * len(pages)


def test_early_schemas_show_namespaces_by_title_and_redirects_by_text(write):
    texts = {"Talk:Wren": "Hi", "Wrens": "#redirect [[Wren]]", "Talk": "Speech", "Ra: Sun": "God"}
    data = dump(*(page(*item, header="") for item in texts.items()), version="0.3")
    assert [article.title for article in read_dump(write(data))] == ["Talk", "Ra: Sun"]


@pytest.mark.parametrize(
    ("name", "pack", "salvage"),
    [
        ("a.xml", bytes, bytes),
        ("a.xml.gz", gzip.compress, lambda data: zlib.decompressobj(31).decompress(data)),
    ],
)
def test_a_dump_cut_anywhere_yields_its_whole_pages_then_says_where(write, name, pack, salvage):
    rng = random.Random(0)
    data = pack(dump(*(page(f"P{i}", rng.randbytes(40).hex()) for i in range(20))))
    for cut in [0, len(data) - 1, *rng.sample(range(len(data)), 50)]:
        whole = salvage(data[:cut]).count(b"</page>")
        titles, message = read_until_error(write(data[:cut], name))
        assert titles == [f"P{i}" for i in range(whole)]
        assert (f"after page {whole}, 'P{whole - 1}'" if whole else "before its first") in message


def test_a_cut_off_bz2_dump_yields_the_pages_of_its_whole_streams(write):
    first, mark, rest = dump(page("A", "a"), page("B", "b")).partition(b"</page>")
    data = bz2.compress(first + mark) + bz2.compress(rest)[:-20]
    titles, message = read_until_error(write(data, "a.xml.bz2"))
    assert titles == ["A"]
    assert "after page 1, 'A'" in message


def test_a_damaged_bz2_stream_never_goes_unnoticed(write):
    rng = random.Random(0)
    pages = [page(f"P{i}", rng.randbytes(100).hex()).encode() for i in range(3)]
    streams = [bz2.compress(part) for part in (b"<mediawiki>", *pages, b"</mediawiki>")]
    start = len(streams[0] + streams[1])
    for at in range(start, start + 14):  # the stream's header, then its block's mark and checksum
        data = bytearray(b"".join(streams))
        data[at] ^= 0x40
        assert read_until_error(write(data, "a.xml.bz2"))[0][0] == "P0"


def test_a_bz2_dump_of_many_blocks_that_is_cut_off_yields_what_bzip2_can_save(write):
    rng = random.Random(0)
    xml = dump(*(page(f"P{i}", rng.randbytes(2000).hex()) for i in range(400)))
    data = bz2.compress(xml, 1)[:-100_000]
    whole = bz2.BZ2Decompressor().decompress(data).count(b"</page>")
    assert read_until_error(write(data, "a.xml.bz2"))[0] == [f"P{i}" for i in range(whole)]


def test_a_program_may_end_in_the_middle_of_a_bz2_dump(write):
    path = write(bz2.compress(dump(*[page("A", "a" * 5000)] * 2000)), "a.xml.bz2")
    script = f"from semkern.io.wikipedia import *; pages = read_dump({str(path)!r}); next(pages)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, b"")


def test_corrupt_xml_yields_the_pages_before_it(write):
    titles, message = read_until_error(
        write(dump(page("A", "a"), "<page><</page>", page("B", "b")))
    )
    assert titles == ["A"]
    assert "line 1" in message


@pytest.mark.parametrize("name", ["a.xml.bz2", "a.xml.gz"])
def test_a_file_that_is_not_compressed_as_named_is_corrupt(write, name):
    assert name in read_until_error(write(dump(page("A", "a")), name))[1]


def test_other_xml_is_refused(write):
    with pytest.raises(ValueError, match=r"not a MediaWiki dump.*<rss>"):
        list(read_dump(write(b"<rss><page/></rss>")))


def test_a_missing_dump_is_not_called_corrupt(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(read_dump(tmp_path / "missing.xml"))


@pytest.mark.parametrize(("pages", "revisions"), [(2000, 1), (1, 2000)])
def test_memory_stays_flat_over_pages_and_over_revisions(write, pages, revisions):
    path = write(dump(*[page("A", *["word " * 500] * revisions)] * pages))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_dump(path)) == pages
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_dumps_are_known_by_name():
    assert all(map(is_dump, ["a.xml", "b/A.XML.BZ2", "a.xml.gz", "articles1.xml-p1p41242.bz2"]))
    assert not any(map(is_dump, ["a.txt", "a.jsonl.gz", "a.bz2", "a.xml/b.wiki", "a.xml.txt"]))


def test_a_wikitext_file_is_a_page_named_after_it(write):
    article = read_page(write("A [[cnidaria]]n, ±3 m.".encode("utf-8-sig"), "Box_jellyfish.wiki"))
    assert (article.title, article.lead) == ("Box jellyfish", "A cnidarian, ±3 m.")

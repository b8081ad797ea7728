"""A collection from a bz2 dump, labelled and written, against gensim's extraction of the text."""

import bz2
import multiprocessing
import re

import pytest

from semkern import build_collection

from .corpora import repeated_dump

STREAM_PAGES = 100  # as in Wikimedia's multistream dumps


def multistream(xml):
    starts = [match.start() for match in re.finditer(b"<page>", xml)][::STREAM_PAGES]
    spans = zip([0, *starts], [*starts, len(xml)], strict=True)
    return b"".join(bz2.compress(xml[start:stop]) for start, stop in spans)


DUMPS = {
    "206-pages": (1, bz2.compress),
    "1030-pages": (5, bz2.compress),
    "1030-pages-multistream": (5, multistream),
}


@pytest.fixture(scope="module", params=DUMPS)
def dump(request, tmp_path_factory):
    copies, pack = DUMPS[request.param]
    path = tmp_path_factory.mktemp("dump") / f"{request.param}.xml.bz2"
    path.write_bytes(pack(repeated_dump(copies)))
    return path


@pytest.mark.parametrize("runner", ["semkern", "semkern with leads only", "gensim"])
@pytest.mark.parametrize("threads", [1, 2])
def test_collect(race, tmp_path, dump, threads, runner):
    wiki = pytest.importorskip("gensim.corpora.wikicorpus")

    def ours():
        text = "full" if runner == "semkern" else "lead"
        return build_collection(dump, tmp_path / "pages.jsonl", text=text, n_jobs=threads)

    def theirs():
        with bz2.open(dump) as file, multiprocessing.get_context("fork").Pool(threads) as pool:
            pages = (page[1] for page in wiki.extract_pages(file, ("0",)))
            return list((pool.imap if threads > 1 else map)(wiki.filter_wiki, pages))

    job = theirs if runner == "gensim" else ours
    race(f"{dump.name} to a collection", runner, job, threads=threads, rounds=3)

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from semkern.estimators.baseline import TfidfBaseline


def test_it_is_the_plain_pipeline_with_the_names_as_rows(tickets):
    texts, labels = tickets[0][::2], tickets[1][::2]
    names = {"food": ["food"], "billing": ["bills", "money"]}
    peer = TfidfBaseline(False, 2, None).fit(texts, [(label,) for label in labels], names, [])
    plain = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(C=2))
    plain.fit([*texts, "food", "bills", "money"], [*labels, "food", "billing", "billing"])
    tested = [*tickets[0][1::2], "money"]
    assert peer.answers(tested)[0] == [(label,) for label in plain.predict(tested)]


def test_unlabelled_texts_teach_it_new_words():
    pool = ["car wheel", "soup spoon"] * 10
    peer = TfidfBaseline(False, 2, None).fit(["car", "soup"], [("a",), ("b",)], {}, pool)
    assert peer.answers(["wheel", "spoon"])[0] == [("a",), ("b",)]

"""Accuracy with every training label: 20 Newsgroups, and Reuters with its 90 classes."""

import argparse

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC, LinearSVC

from semkern import SemanticKernel, SemanticSVC

from .corpora import print_table, single_label, split_of
from .peers import tfidf

if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    train, test = single_label("20news", "train"), single_label("20news", "test")
    models = {"tf-idf + LinearSVC": tfidf(), "SemanticSVC": SemanticSVC()}
    rows = [[name, model.fit(*train).score(*test)] for name, model in models.items()]
    print_table("20 Newsgroups", ["", "accuracy"], rows)

    (X, labels), (X_test, answers) = split_of("reuters", "train"), split_of("reuters", "test")
    binarizer = MultiLabelBinarizer()
    Y, Y_test = binarizer.fit_transform(labels), binarizer.transform(answers)
    models = {
        "tf-idf + balanced LinearSVC": make_pipeline(
            TfidfVectorizer(sublinear_tf=True, stop_words="english"),
            OneVsRestClassifier(LinearSVC(class_weight="balanced")),
        ),
        'SemanticKernel(kernel="l2") + SVC': make_pipeline(
            SemanticKernel(kernel="l2"), OneVsRestClassifier(SVC(kernel="precomputed"))
        ),
        "SemanticSVC": SemanticSVC(),
    }
    rows = []
    for name, model in models.items():
        guesses = model.fit(X, Y).predict(X_test)
        rows.append(
            [name, *(f1_score(Y_test, guesses, average=mean) for mean in ("micro", "macro"))]
        )
    print_table("Reuters, 90 classes", ["", "micro-F1", "macro-F1"], rows)

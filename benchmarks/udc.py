"""UDC suggestions against cataloguers' classes, beside a linear SVM trained on the same records."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from benchmarks.setup import print_table, shared_data, start_django

if TYPE_CHECKING:
    from classify.udc.readers.records import LabelledRecord

LANGUAGES = ("en", "fi")
DEPTHS = (2, 3)


def main() -> None:
    start_django(database=False)
    untrained()
    trained()


def untrained() -> None:
    from classify.udc.evaluation import evaluate
    from classify.udc.methods.classifier import Classifier
    from classify.udc.readers.schemes import read_scheme
    from classify.udc.scheme import Scheme

    summary = Scheme(read_scheme(shared_data("udc/summary/udcs-skos.rdf.gz")).entries)
    rows = []
    for name, scheme in (("the outline", Scheme()), ("the outline and the Summary", summary)):
        for file in ("en-dev", "sl-dev"):
            scores = evaluate(Classifier(scheme), records(file))[2].as_json()
            confident = f"{scores['confident_right']:.3f} of {scores['confident']}" if scores["confident"] else "none"
            rows.append([name, file, f"{scores['first']:.3f}", f"{scores['first_three']:.3f}", confident])
    print_table(["no training, 2 digits", "records", "first right", "one of three", "right at 0.8 or more"], rows)


def trained() -> None:
    from classify.udc.evaluation import evaluate
    from classify.udc.examples import labelled_texts
    from classify.udc.methods.classifier import Classifier
    from classify.udc.methods.fit import fit_model
    from classify.udc.scheme import Scheme

    commonest, svm, ours, confident, seconds = [], [], [], [], []
    for language in LANGUAGES:
        taught, tried = records(f"{language}-train"), records(f"{language}-dev")
        labelled, scheme, start = labelled_texts(taught), Scheme(), time.process_time()
        model = fit_model(scheme, labelled, lambda share: None)
        seconds.append([f"{language}-train", len(labelled), f"{time.process_time() - start:.0f}"])
        scores = evaluate(Classifier(scheme, labelled, model), tried)
        for depth in DEPTHS:
            usual = Counter(digits for record in taught for digits in classes(record, depth)).most_common(1)[0][0]
            commonest.append(share_right([usual] * len(tried), tried, depth))
            svm.append(share_right(svm_guesses(taught, tried, depth), tried, depth))
            ours.append(scores[depth].first / scores[depth].records)
            confident.append(scores[depth].confident_right / max(scores[depth].confident, 1))
    rows = {
        "the commonest class": commonest,
        "linear SVM on words and character 3- to 5-grams": svm,
        "Hramba, with no scheme loaded": ours,
        "Hramba's lead": [own - other for own, other in zip(ours, svm, strict=True)],
        "Hramba: right at 0.8 or more": confident,
    }
    header = ["first suggestion right", *(f"{language}, {depth} digits" for language in LANGUAGES for depth in DEPTHS)]
    print_table(header, ([name, *(f"{value:.3f}" for value in values)] for name, values in rows.items()))
    print_table(["training", "records", "CPU seconds"], seconds)


def records(name: str) -> list["LabelledRecord"]:
    from classify.udc.readers.records import read_records

    return read_records(shared_data(f"udc/records/{name}.jsonl.gz")).records


def classes(record: "LabelledRecord", depth: int) -> set[str]:
    from classify.udc.notation import classes_of

    return {digits for digits in classes_of(record.notations) if len(digits) == depth}


def share_right(guesses: Sequence[str], tried: Sequence["LabelledRecord"], depth: int) -> float:
    marks = [guess in right for guess, record in zip(guesses, tried, strict=True) if (right := classes(record, depth))]
    return sum(marks) / len(marks)


def svm_guesses(taught: Sequence["LabelledRecord"], tried: Sequence["LabelledRecord"], depth: int) -> list[str]:
    """One machine for each class, against all other records that have a class this deep."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    taught = [record for record in taught if classes(record, depth)]
    features = make_union(
        TfidfVectorizer(sublinear_tf=True), TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5))
    )
    known = features.fit_transform([f"{record.title} {record.text}" for record in taught])
    asked = features.transform([f"{record.title} {record.text}" for record in tried])
    labels = [classes(record, depth) for record in taught]
    names = sorted(set().union(*labels))
    machine = LinearSVC(C=0.5, dual=True, tol=0.1, random_state=0)
    margins = [machine.fit(known, [name in label for label in labels]).decision_function(asked) for name in names]
    return [names[best] for best in np.argmax(margins, axis=0)]


if __name__ == "__main__":
    main()

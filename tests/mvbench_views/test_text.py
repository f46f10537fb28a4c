import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from mvbench import Dataset, InputError, Views, make_learner
from mvbench_views import Tfidf, Transform

WORDS = [["exam", "notes", "homework", "lecture"], ["my", "cat", "hobbies", "photos"]]
rng = np.random.default_rng(0)
y = np.arange(40) % 2
PAGES = [
    " ".join(rng.choice([*WORDS[k], "the", "page"], 6)) + f" word{at}" for at, k in enumerate(y)
]
LINKS = [None if at % 5 == 0 else rng.choice(WORDS[k]) for at, k in enumerate(y)]
X = Views(
    {"page": PAGES, "links": LINKS, "size": rng.normal(size=(40, 1))},
    kinds={"page": "text", "links": "text"},
    present=[[True, text is not None, True] for text in LINKS],
)


def test_tfidf_is_scikit_learns_on_the_training_rows_that_have_the_view():
    made = Tfidf(ngram_range=[1, 2]).fit(X[:30]).transform(X[30:])
    for at, texts in enumerate([PAGES, LINKS]):
        peer = TfidfVectorizer(ngram_range=(1, 2)).fit(filter(None, texts[:30]))
        expected = peer.transform([text or "" for text in texts[30:]])
        assert made.arrays[at].toarray() == pytest.approx(expected.toarray())
        assert made.columns[at] == tuple(peer.get_feature_names_out())
    assert (made.kinds, made.present.tolist()) == (["features"] * 3, X.present[30:].tolist())


def test_transform_gives_text_to_a_vectoriser_and_features_to_the_rest():
    assert Transform(CountVectorizer()).fit_transform(X).kinds == ["features"] * 3
    scaled = Transform("sklearn.preprocessing.StandardScaler").fit_transform(X)
    assert (scaled.kinds, scaled.arrays[2].std()) == (X.kinds, pytest.approx(1))


def test_a_run_goes_from_raw_strings_and_says_what_a_bare_learner_needs(compute):
    data = Dataset(X, y)
    made, bare = compute(
        {
            "protocol": {"split": {"use": "random", "params": {"repeats": 1}}},
            "datasets": [{"use": data, "name": "made", "views": ["tfidf"]}, {"use": data}],
            "learners": [{"use": "co-training", "views": ["page", "links"]}],
        }
    )
    assert made[1].scores["accuracy"] >= 0.9
    assert (bare[1].status, "views: [tfidf]" in bare[1].reason) == ("skipped", True)


def test_mistakes_with_text_are_named():
    with pytest.raises(InputError, match="kinds='text'"):
        Views([[["a page"], ["another"]]])
    with pytest.raises(InputError, match="row 0 holds None"):
        X.replace(present=None)
    with pytest.raises(InputError, match="'page' is text"):
        make_learner("svm").fit(X, y)
    with pytest.raises(InputError, match="view 'size' is not"):
        Tfidf().fit(X.select(["size"]))

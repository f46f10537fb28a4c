"""The `tfidf` view generator."""

from typing import Any

from mvbench import ParameterError, Views
from mvbench_views.naming import ViewList
from mvbench_views.transform import Transform


class Tfidf(Transform):
    """Sparse tf-idf features for each text view, with the training rows' vocabulary.

    Views keep their names, and the columns are named after the words.

    Parameters
    ----------
    views : a list of text views by name or position. Default: all. The others pass through.
    **params : those of scikit-learn's TfidfVectorizer, such as `min_df`, `stop_words`,
        `ngram_range` or `sublinear_tf`. With `use_idf: false` and `norm: null` it counts words.
        Prefer `min_df` to `max_features`, which breaks ties by the processor's way of sorting.

    Examples
    --------
    >>> X = Views({"page": ["my course notes", "my cat"], "links": ["cs 101", ""]}, kinds="text")
    >>> Tfidf().fit_transform(X)
    Views(2 rows; page: 4 sparse, links: 2 sparse)
    """

    def __init__(self, *, views: ViewList = None, **params: Any) -> None:
        super().__init__("sklearn.feature_extraction.text.TfidfVectorizer", views=views, **params)

    def _chosen(self, X: Views) -> list[int]:
        chosen = super()._chosen(X)
        if not_text := set(chosen or range(X.n_views)) - set(X.of_kind("text")):
            raise ParameterError(
                "views",
                f"tfidf needs text, and view '{X.names[min(not_text)]}' is not. For a file's "
                "column of text, set 'kinds'. For word counts, use transform with "
                "sklearn.feature_extraction.text.TfidfTransformer.",
            )
        return chosen

"""Checks that a learner behaves as a scikit-learn estimator does.

A check's docstring is shown to the author of a learner that fails it: the rule, then the remedy.
"""

import pickle
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.utils import get_tags

from mvbench.conformance.subject import (
    NotApplicable,
    Subject,
    Violation,
    score_methods,
)
from mvbench.data.views import Views
from mvbench.evaluation.grid import expand_axis
from mvbench.evaluation.row_order import depends_on_order
from mvbench.parameters import Range

MAX_DEFAULT_FITS = 16


def fit_and_predict(subject: Subject) -> None:
    """`fit` returns the learner, and `predict` gives a training label, or a number, per row.

    X is a `Views`: its matrices are in `X.arrays`. End `fit` with `return self`. A clusterer has
    `fit_predict(X)` in place of `predict`.
    """
    problem, model = subject.problem(), subject.build()
    if model.fit(problem.X[:], subject.targets(problem), **subject.extras(problem)) is not model:
        raise Violation("fit did not return the learner.")
    subject.expect_labels(subject.predictions(problem), problem)


def cloning(subject: Subject) -> None:
    """A clone has the same parameters, and fitting changes none of them.

    Inherit from scikit-learn's mixin for the task, and then `BaseEstimator`. `__init__` only
    stores each argument under its own name, and what `fit` learns goes in names that end in `_`.
    """
    model = subject.build()
    before = repr(clone(model).get_params())
    kind = get_tags(subject.task.learner()).estimator_type
    if subject.task.supervised and get_tags(model).estimator_type != kind:
        raise Violation(f"scikit-learn does not take it for a {kind}.")
    after = repr(subject.fit(subject.problem(), model).get_params())
    if before != after:
        raise Violation(f"the parameters were {before} in a clone, and {after} after fit.")


def pickling(subject: Subject) -> None:
    """A fitted learner survives pickling.

    Define the class at the top of its module, and keep no lambda, open file or lock in it.
    """
    problem = subject.problem()
    model = subject.fit(problem)
    restored = pickle.loads(pickle.dumps(model))
    subject.expect_same(
        subject.predict(model, problem.test),
        subject.predict(restored, problem.test),
        "on unpickling",
    )


def same_seed(subject: Subject) -> None:
    """The same seed and data give the same result.

    Take a parameter `random_state=None`, which a run fills in, and draw all randomness from it.
    """
    problem = subject.problem()
    first, second = subject.fit(problem), subject.fit(problem)
    subject.expect_same(
        subject.predict(first, problem.test),
        subject.predict(second, problem.test),
        "between two fits",
    )
    for method in score_methods(first):
        one, other = (getattr(model, method)(problem.test[:]) for model in (first, second))
        if not np.allclose(one, other, rtol=1e-9, atol=1e-12, equal_nan=True):
            raise Violation(f"{method} changed between two fits.")


def refitting(subject: Subject) -> None:
    """A second `fit` forgets the first.

    Create all learned state anew in `fit`, never in `__init__` or on the class.
    """
    problem, used = subject.problem(), subject.fit(subject.problem(seed=1))
    again = subject.predictions(problem, used)
    subject.expect_same(subject.predictions(problem), again, "after an earlier fit on other data")


def input_unchanged(subject: Subject) -> None:
    """`fit` and `predict` leave their input as it was.

    Copy a matrix before you change it: `A = A - mean`, not `A -= mean`.
    """
    problems = [subject.problem()]
    if subject.spec.sparse:
        problems.append(problems[0].with_views(lambda A, _: sparse.csr_array(A)))
    for problem in problems:
        X, y, spare, test = problem.X[:], problem.y.copy(), problem.unlabeled[:], problem.test[:]
        model = subject.build()
        subject.task.fit(model, X, y, **subject.extras(problem, unlabeled=spare))
        if subject.task.supervised:
            model.predict(test)
        if not np.array_equal(y, problem.y):
            raise Violation("it changed the labels.")
        before = {"training": problem.X, "unlabelled": problem.unlabeled, "test": problem.test}
        for name, used in zip(before, (X, spare, test), strict=True):
            if not np.array_equal(_dense(used), _dense(before[name])):
                raise Violation(f"it changed the {name} rows.")


def _dense(views: Views) -> np.ndarray:
    return views.densified().concatenated()


def scores_agree(subject: Subject) -> None:
    """`predict`, `decision_function` and `predict_proba` agree on every row.

    Give a column for each of `classes_`, in that order, and predict the highest. For two classes,
    `decision_function` gives one number per row, positive for the second.
    """
    subject.require_classes()
    for class_count in (2, 3) if subject.spec.multiclass else (2,):
        problem = subject.problem(classes=class_count)
        model = subject.fit(problem)
        if not (methods := score_methods(model)):
            raise NotApplicable("it gives no class scores")
        classes = np.asarray(getattr(model, "classes_", np.unique(problem.y)))
        chosen = np.asarray(subject.predict(model, problem.test))[:, None] == classes
        for method in methods:
            scores = np.asarray(getattr(model, method)(problem.test[:]), dtype=float)
            if method == "decision_function" and scores.ndim == 1:
                scores = np.column_stack([-scores, scores])
            if scores.shape != chosen.shape or np.isnan(scores).any():
                raise Violation(f"{method} gave NaN, or shape {scores.shape} for {chosen.shape}.")
            if method == "predict_proba" and not np.allclose(scores.sum(axis=1), 1):
                raise Violation("the rows of predict_proba do not sum to 1.")
            if wrong := int(np.sum(scores[chosen] < scores.max(axis=1) - 1e-9)):
                raise Violation(f"{method} favours another class than predict on {wrong} rows.")


def label_spellings(subject: Subject) -> None:
    """The spelling of the labels changes no prediction.

    Encode them in `fit` with `self.classes_, codes = np.unique(y, return_inverse=True)`, and
    return `self.classes_[...]` from `predict`.
    """
    subject.require_classes()
    problem = subject.problem()
    expected = subject.predictions(problem)
    for pair in ([-1, 1], [1, 2], ["ad", "nonad"], ["nonad", "ad"]):
        names = np.array(pair)
        predicted = subject.predictions(replace(problem, y=names[problem.y]))
        subject.expect_labels(predicted, replace(problem, y=names))
        # With the classes' order reversed, an exact tie may fall the other way.
        ties = 0.1 if names[0] > names[1] else 0.0
        subject.expect_same(
            names[expected], predicted, f"with labels {pair} for 0 and 1", allowed=ties
        )


def target_units(subject: Subject) -> None:
    """A regressor's predictions follow the target into other units.

    Standardise the target on the training rows, or derive the learner from `MultiViewRegressor`.
    """
    subject.require_supervised()
    if subject.task.has_classes:
        raise NotApplicable("it predicts classes")
    problem = subject.problem()
    converted = subject.predictions(replace(problem, y=1000 * problem.y + 5000))
    cause = "with the target in other units"
    subject.expect_same(
        subject.predictions(problem), (converted - 5000) / 1000, cause, allowed=0.02
    )


def rows_independent(subject: Subject) -> None:
    """A row's prediction does not depend on the rows predicted with it.

    Scale and centre with statistics kept from `fit`, not with those of the rows at hand.
    """
    subject.require_supervised()
    if subject.spec.edges:
        raise NotApplicable("it labels linked rows together")
    problem = subject.problem()
    model = subject.fit(problem)
    rows = range(0, len(problem.test), 3)
    singly = [model.predict(problem.test[[row]])[0] for row in rows]
    subject.expect_same(
        subject.predict(model, problem.test)[::3], singly, "when predicted one by one"
    )


def row_order(subject: Subject) -> None:
    """Permuting the rows permutes the clusters, but for what another seed would change too.

    Most files are sorted by class, so a row's position gives its label away. Let no step, such as
    a Fourier transform or a moving average, run along the rows.
    """
    if subject.task.supervised:
        raise NotApplicable("it predicts new rows")
    problem = subject.problem(classes=3, views=3, rows=100, tied=False)

    def fit(rows: Views, seed: int) -> object:
        return subject.fit(replace(problem, X=rows), subject.build(seed))

    if depends_on_order(fit, problem.X):
        raise Violation("shuffling the rows changed the result, and by more than any seed did.")


def _default_axes(subject: Subject, X: Views) -> dict[str, list[object]]:
    grid = subject.spec.grid(X) if callable(subject.spec.grid) else subject.spec.grid
    axes = {name: expand_axis(values) for name, values in grid.items()}
    return {name: [a.quantile(0.5)] if isinstance(a, Range) else a for name, a in axes.items()}


def grid_search(subject: Subject) -> None:
    """`GridSearchCV` tunes it, by rows, over the ends of its default grid.

    Every key of the grid must be a parameter of `__init__`, and every value one that it accepts.
    """
    subject.require_supervised()
    problem = subject.problem()
    axes = _default_axes(subject, problem.X)
    ends = [{name: [values[end]] for name, values in axes.items()} for end in (0, -1)]
    search = GridSearchCV(subject.build(), ends, cv=2, error_score="raise")
    search.fit(problem.X[:], problem.y, **subject.extras(problem))
    subject.expect_labels(subject.predict(search, problem.test), problem)


def default_grid(subject: Subject) -> None:
    """The default grid needs at most 16 fits per `scale`, and its shortcuts change no result.

    Keep wide grids for suites to ask for. List in `prediction_params` only what `fit` never
    reads. `fit_grid` returns one fitted clone a point, in the order of the grid.
    """
    late_params = subject.spec.prediction_params
    for views in (12, 2):
        problem = subject.problem(views=views)
        axes = _default_axes(subject, problem.X)
        fits = list(ParameterGrid({name: axes[name] for name in axes if name not in late_params}))
        if len(fits) > MAX_DEFAULT_FITS * len(axes.get("scale", [None])):
            raise Violation(f"with {problem.X.n_views} views it needs {len(fits)} fits.")
    if setting := {name: axes[name][-1] for name in axes if name in late_params}:
        late = subject.predict(subject.fit(problem).set_params(**setting), problem.test)
        early = subject.predictions(problem, subject.build(**setting))
        subject.expect_same(early, late, f"when {setting} was set after fit, not before")
    if hasattr(model := subject.build(), "fit_grid"):
        models = model.fit_grid(problem.X[:], problem.y, fits, **subject.extras(problem))
        for point, together in zip(fits, models, strict=True):
            alone = subject.predictions(problem, subject.build(**point))
            cause = f"between fit and fit_grid at {point}"
            subject.expect_same(alone, subject.predict(together, problem.test), cause, allowed=0.05)


CHECKS = (
    fit_and_predict,
    cloning,
    pickling,
    same_seed,
    refitting,
    input_unchanged,
    label_spellings,
    target_units,
    scores_agree,
    rows_independent,
    row_order,
    grid_search,
    default_grid,
)

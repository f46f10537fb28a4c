import pytest

from mvbench import InputError
from mvbench.evaluation.grid import expand_axis
from mvbench.suite.binding import load_suite

HEAD = "datasets: [ionosphere]\nlearners:\n"


@pytest.fixture
def message(write):
    def message(text):
        path = write("s.yaml", text)
        with pytest.raises(InputError) as caught:
            load_suite(path)
        return str(caught.value).replace(str(path), "s.yaml")

    return message


def test_scalars_are_read_as_people_mean_them(write):
    text = HEAD + "  - {name: no, use: med, params: {tol: 1e-3}}\n  - {name: 1.10, use: med}"
    first, second = load_suite(write("s.yaml", text)).learners
    assert (first.name, first.params, second.name) == ("no", {"tol": 0.001}, "1.10")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_normally(tmp_path, encoding):
    path = tmp_path / "s.yaml"
    path.write_bytes((HEAD + "  - {name: café, use: med}\n").replace("\n", "\r\n").encode(encoding))
    assert load_suite(path).learners[0].name == "café"


def test_anchors_and_merges_work(write):
    text = HEAD + "  - &a {name: one, use: med, params: {c: 2}}\n  - {name: two, <<: *a}"
    second = load_suite(write("s.yaml", text)).learners[1]
    assert (second.name, second.params) == ("two", {"c": 2})


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("  - med\n  - svm2k", ["s.yaml:4: learners[1].use:", "Did you mean 'svm-2k'?"]),
        ("  - use: med\n    params:\n      c: 2^5", [":5: learners[0].params.c:", "32", "log2"]),
        ("  - use: med\n    grid: {c: [1, 2^5]}", [":4: learners[0].grid.c:", "32", "log2"]),
        ("  - use: med\n    grid: {c: [1, -2]}", [":4:", "above 0, not -2"]),
        ("  - use: med\n    grid: {c: {log2: 3}}", [":4:", "{log2: [-5, 5]}"]),
        ("  - {use: med, params: {c: 2}, grid: {c: [4]}}", ["also fixed"]),
        ("  - {use: med, params: {kernal: rbf}}", ["params.kernal", "Did you mean 'kernel'?"]),
        ("  - {use: med, c: 2}", ["unknown key 'c'", "goes under 'params'"]),
        ("  - {use: med, views: [-1]}", ["learners[0].views[0]", "name or its position"]),
        ("  - med\nlearners: [mvmed]", ["lines 2 and 4"]),
        ("  - med\nprotocl: {}", ["s.yaml:4:", "Did you mean 'protocol'?"]),
        ("\t- med", ["s.yaml:3:", "tab"]),
        ("  - [med\nseed: 1", ["s.yaml:4:", "line 3"]),
        ("  - med\n  - med", ["s.yaml:4:", "s.yaml:3", "already taken"]),
        ("  - med\ncompare: {baseline: MED}", [":4: compare.baseline:", "'med'"]),
        ("  - med\ncompare: {baseline: {med: 2}}", ["baseline.med:", "no learner named '2'"]),
        ("  - med\ncompare: {baseline: {med: med}}", ["its own baseline"]),
        ("  - med\ncompare: {baseline: [med]}", ["a learner's name, or a mapping"]),
        ("  - med\ncompare: {alpha: 5%}", [":4: compare.alpha:", "0.05"]),
        ("  - med\nprotocol: {tune: halftest}", ["Did you mean 'half-test'?"]),
        ("  - med\nprotocol: {tune: {use: cv, params: {folds: 1}}}", ["at least 2"]),
        ("  - med\nprotocol: {unlabeled: validation}", ["half-test"]),
        ("  - med\nplugins: [absent.py]", [":4: plugins[0]:", "no file"]),
        ("  - !!python/object/apply:os.getcwd []", ["s.yaml:3:", "plain value"]),
        ("  - &loop [*loop]", ["nested more than"]),
        ("", ["'learners' is required"]),
    ],
)
def test_a_mistake_names_its_place_and_its_fix(message, text, parts):
    said = message(HEAD + text)
    assert [part for part in parts if part not in said] == [], said


def test_aliases_that_multiply_are_refused(message):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "aliases expand" in message("\n".join(["a0: &a0 x", *levels]))


def test_a_grid_past_the_limit_is_refused(message):
    axes = ", ".join(f"{name}: {{log2: [0, 99]}}" for name in ("c", "gamma", "coef0"))
    assert "1,000,000 points" in message(HEAD + f"  - {{use: med, grid: {{{axes}}}}}")


def test_ranges_expand_and_key_order_does_not_count():
    assert expand_axis({"log2": [-1, 2]}) == [0.5, 1, 2, 4]
    assert expand_axis({"log10": [0, -3]}) == [1, 0.1, 0.01, 0.001]


def test_the_task_gives_the_default_splitter_and_metric_and_an_unknown_one_is_refused():
    suite = {"task": "classification", "datasets": ["synthetic"], "learners": ["svm"]}
    bound = load_suite(suite)
    assert (bound.splitter.name, [each.name for each in bound.metrics]) == ("random", ["accuracy"])
    with pytest.raises(InputError, match=r"task: no task named 'clasification'. Did you mean"):
        load_suite(suite | {"task": "clasification"})

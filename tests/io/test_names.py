import pytest

from mvbench.io import first_few, folded, match_names


@pytest.mark.parametrize(
    ("known", "given", "positions", "missing", "unknown"),
    [
        ("abc", "cab", [1, 2, 0], "", ""),
        ("abc", "cxa", [2, -1, 0], "b", "x"),
        ("ab", "bax", [1, 0], "", "x"),
        ("aab", "ba", [-1, -1, 0], "", ""),
        ("ab", "baa", [-1, 0], "", ""),
    ],
)
def test_a_name_is_found_if_both_sides_have_it_once(known, given, positions, missing, unknown):
    match = match_names(list(known), list(given))
    assert (match.positions, match.missing, match.unknown) == (positions, [*missing], [*unknown])
    assert match.is_one_to_one == (sorted(known) == sorted(given))


def test_names_are_compared_by_a_spelling_and_reported_as_written():
    match = match_names(["Gene_A", "Age"], ["SEX", "gene a"], folded)
    assert (match.positions, match.missing, match.unknown) == ([1, -1], ["Age"], ["SEX"])


def test_a_list_ends_in_an_ellipsis_only_if_it_was_cut():
    assert [first_few(texts, 2) for texts in ("", "ab", "abc")] == ["", "a, b", "a, b, ..."]

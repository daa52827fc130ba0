import pytest

from recommender.files.cells import decimal_mark, number


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,200", "0.5", "-.5", "5.", "2e3"], [1200, 0.5, -0.5, 5, 2000]),
        (["1.200", "0,5", "1.200.300,25", "12,5 %"], [1200, 0.5, 1200300.25, 0.125]),
        (["1.200", "1 200", "1’200", "１２"], [1.2, 1200, 1200, 12]),
        (["1,200", "3"], [None, 3]),
        (["0,5", "0.5"], [None, 0.5]),
        (["", ".", "-", "e5", "1 2", "1_2", "1.2.3", "inf", "14.03.2024"], [None] * 9),
    ],
)
def test_a_files_numbers_show_its_decimal_mark(texts, values):
    assert [number(text, decimal_mark(texts)) for text in texts] == values

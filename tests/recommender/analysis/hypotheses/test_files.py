import pytest

from recommender.analysis.hypotheses.files import read_functions, read_weights
from recommender.errors import FootpathError

NAMES = ["1", "2", "%C3%A9"]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "m.csv").write_text(text, encoding=encoding)
    return read_weights(tmp_path / "m.csv", NAMES)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "from,to,weight\n1,2,0.5\n2,é,2\n",
        "1,2,0.5\n2,é,2\n",
        "1,2,０．５\n2,e\u0301,2\n",
        "# a remark\n1  2  0.25\n1 2 25%\n2 %C3%A9 2\n",
        "My beliefs;;\nWeight;To;From\n0,5;2;1\n2;é;2\n;;\n",
        "note,source,target,weight\nx,1,2,.5\ny,2,é,2e0\n",
        ",1,2,é\n1,0,0.5,0\n2,0,0,2\né,0,0,0\n",
        "from/to\té\t2\t1\n2\t2\t\tNA\n1\t\t0.5\n",
        '"1" "2" "é"\n"1" 0 0.5 0\n"2" 0 0 2\n"é" 0 0 0\n',
        ",2,é\n1,0.5,\n2,,2\n",
    ],
)
def test_every_way_of_writing_it_gives_the_same_weights(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding).matrix.toarray().tolist() == [[0, 0.5, 0], [0, 0, 2], [0, 0, 0]]


@pytest.mark.parametrize("text", ["1;2;1,200\n2;1;0.5", "1;2;1.200\n2;1;0,5", "1;2;1 200\n2;1;50 %"])
def test_other_weights_show_which_mark_is_for_thousands(tmp_path, text):
    assert read(tmp_path, text).matrix.data.tolist() == [1200, 0.5]


def test_links_need_no_weights_and_unknown_pages_are_named(tmp_path):
    matrix, unknown = read(tmp_path, "1\t2\n1\tgone\n")
    assert (matrix.sum(), unknown) == (1, ["gone"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no weights"),
        ("1,2,-1\n", "Line 1 has the weight '-1'"),
        ("1,2,1\n2,1,inf\n", "Line 2 has the weight 'inf'"),
        ("1;2;1,000\n", "thousands or decimals"),
        ("1;2;0,5\n2;1;0.5\n", "0,5 on line 1"),
        ("from,to,weight\n1,2,0,5\n", "Line 2 has more cells"),
        ("1,2,3\n2,1\n", "Line 2 lacks"),
        ("1,2,3\n2,1,NaN\n", "Line 2 has the weight 'NaN'"),
        ("a,b,1\n", "no weight to a pair"),
        ("from,to,x,y\n1,2,3,4\n", "which column"),
        ("0,1,0,0\n1,0,0,0\n0,0,1,0\n0,0,0,1\n", "lacks the names"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, text, message):
    with pytest.raises(FootpathError, match=message):
        read(tmp_path, text)


def test_only_a_python_files_own_public_functions_are_hypotheses(tmp_path):
    (tmp_path / "h.py").write_text("from random import shuffle\nfrom glob import glob\ndef _x(): 0\ndef go_home(h): 0")
    assert [each.name for each in read_functions(tmp_path / "h.py", NAMES)] == ["go home"]

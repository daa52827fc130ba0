import bz2
import gzip
import lzma

import polars as pl
import pytest

from recommender.analysis.trails_file import read_trails
from recommender.errors import FootpathError
from tests.rigs.vendors import workbook

TRAILS = [["a", "b", "b"], ["c"], ["b", "a"]]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "trails").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_trails(tmp_path / "trails")

    return read


@pytest.mark.parametrize(
    "content",
    [
        *(f"a{mark}b{mark}b\nc\nb{mark}a\n" for mark in (" ", "\t", ",", ";", ", ", " ; ", "  ", " -> ")),
        "a,b,b\nc\nb a",
        "```text\na\xa0b b\nc\nb a\n```",
        "a b b\nc\nb;a",
        "\ufeff# a remark\r\n\r\na,b,b\r\nc,,\r\n,,\r\nb,a,\r\n",
        '"a","b","b"\n"c"\n"b","a"',
        ",trail\n0,a b b\n1,c\n2,b a",
        "Trail,,\na,b,b\nc,,\nb,a,",
        "# a remark\ntrail\na b b\nc\nb a",
        "id;Trail (pages)\n#1;a b b\n#2;c\n#3;NULL\n#4;b a",
        "# caf\xe9\na b b\nc\nb a".encode("cp1252"),
        'trail\n"a,b,b"\nc\n"b,a"',
        "a b b\nc\nb a".encode("utf-16"),
        *(pytest.param(packer.compress(b"a b b\nc\nb a"), id=packer.__name__) for packer in (gzip, bz2, lzma)),
    ],
)
def test_forms_of_one_file(read, content):
    assert list(read(content)) == TRAILS


@pytest.mark.parametrize(
    ("content", "trails"),
    [
        ("Home page;Tea, green\nAbout us", [["Home page", "Tea, green"], ["About us"]]),
        ("/ /a,b\n/ /c\n/c /", [["/", "/a,b"], ["/", "/c"], ["/c", "/"]]),
        ("/,/trail\n/a b,/c", [["/", "/trail"], ["/a b", "/c"]]),
        ("home,trail,map\nhome,map", [["home", "trail", "map"], ["home", "map"]]),
        ("%C3%85land;b;c;<;<;d\n<;a;<", [["%C3%85land", "b", "c", "b", "%C3%85land", "d"], ["a"]]),
        ("# FORMAT: …\n\n0123456789abcdef\t1297740409\t166\ta;b;<;c\tNULL\n", [["a", "b", "a", "c"]]),
        (
            "% Different categories found in input file:\r\n\r\nfront news\r\n\r\n% Sequences:\r\n\r\n1 1 2 \r\n2 \r\n",
            [["front", "front", "news"], ["news"]],
        ),
    ],
)
def test_names_and_published_layouts(read, content, trails):
    assert list(read(content)) == trails


@pytest.mark.parametrize(
    "content",
    [
        'trail,n\na b,2\nb c,3\nGrand Total:,"1,205"\n',
        "id;trail\n1;a b\n2;b c\nTOTAL;2\n",
        "trail\na b\nb c\n\nTotal\n",
        "trail,\na,b\nb,c\nSum,2\n",
        pytest.param(workbook([["Trail", "n"], ["a b", 2], ["b c", 3], [], ["Total", 5]]), id="workbook"),
    ],
)
def test_a_tables_total_is_no_trail(read, content):
    trails = read(content)
    assert (len(trails), trails.names) == (2, ["a", "b", "c"])


def test_a_table_gives_features(read, tmp_path):
    trails = read('Visits in May\n\nage,Trail,device\n31,"a,b,b",phone\n9,,none\nn/a,c,tablet\n45,"b,a",phone\n')
    assert (list(trails), trails.features.rows()) == (TRAILS, [(31, "phone"), (None, "tablet"), (45, "phone")])
    assert trails.at_least(2).features["age"].to_list() == [31, 45]
    pl.DataFrame({"trail": TRAILS, "age": [1, 2, 3]}).write_parquet(tmp_path / "table")
    trails = read_trails(tmp_path / "table")
    assert (list(trails), trails.features["age"].to_list()) == (TRAILS, [1, 2, 3])


@pytest.mark.parametrize(
    "content",
    [
        "trail;age;spent;region\n;years;EUR;\na b;1200;1.5;NA\nb a;NA;#DIV/0!;NULL",
        "trail;age;spent;region\na b;1.200;1,5;NA\nb a;;-;",
        "trail;age;spent;region\na b;1,200;１．５;NA\nb a;;;\n;;;",
    ],
)
def test_features_are_numbers_however_they_are_written(read, content):
    features = read(content).features
    assert features.rows() == [(1200, 1.5, "NA"), (None, None, None)]
    assert features.dtypes == [pl.Int64, pl.Float64, pl.String]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no trails"),
        ("device,trail\n", "no trails"),
        ("Report\n\nid;Trail;device\n1;;phone\n2;;tablet\nTotal;2;\n", "column Trail is empty"),
        ("trail,\n,a b\n,b c\n", "column trail is empty"),
        pytest.param(workbook([["a b"]], [], [["b c"]]), "several sheets", id="workbook"),
        ("device,trail,,\nphone,a,b,c\nphone,b,,", "Line 2 has more cells"),
        (b"PAR1 and no more", "cannot be read as Parquet"),
        (gzip.compress(b"a b c\n" * 99, mtime=0)[:-9], "Check that it is whole"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ('10.0.0.1 - - [01/Aug/1995:00:00:01 -0400] "GET / HTTP/1.0" 200 1', "access log"),
        ("visitor,time,url\n1,2024-01-01,/", "table of views"),
        ('["a", "b"]', "JSON"),
        ('a,"b\nc",d', "not closed"),
        ("device,trail\nphone,a b\nphone,a,b", "Line 3 has more cells"),
        ("device,trail\nphone,a,b\nphone,b,a,c", "Line 2 has more cells"),
        ('device,trail\nphone,"a b\nphone,b a\n', "never closed"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(FootpathError, match=message):
        read(content)

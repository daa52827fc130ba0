"""One contract for the four kinds of table: what one of them reads or refuses, they all do."""

import gzip

import pytest

from recommender.analysis.hypotheses.files import read_weights
from recommender.analysis.topics_file import read_topics
from recommender.analysis.trails_file import read_trails
from recommender.errors import FootpathError
from recommender.files.text import opened
from recommender.importing.formats.recognition import recognise


def views(path):
    with opened(path) as stream:
        return [row for chunk in recognise(stream, None, "").chunks for row in chunk["visitor", "target"].rows()]


# Each table, how to read it, and the right result. The first column is needed and the last is a note.
KINDS = {
    "views": ("url,visitor,time,note\n/a,ann,5,x\n/b,bob,6,y\n", views, [("ann", "/a"), ("bob", "/b")]),
    "trails": ("trail,note\n/a /b,x\n/b /a,y\n", lambda path: list(read_trails(path)), [["/a", "/b"], ["/b", "/a"]]),
    "topics": ("page,topic,note\n/a,A,x\n/b,B,y\n", lambda path: [*map(read_topics(path), ["/a", "/b"])], ["A", "B"]),
    "weights": (
        "from,to,weight,note\n/a,/b,1,x\n/b,/a,2,y\n",
        lambda path: read_weights(path, ["/a", "/b"]).matrix.toarray().tolist(),
        [[0, 1], [2, 0]],
    ),
}
SAVED = {
    "semicolons": lambda table: table.replace(",", ";"),
    "bars": lambda table: table.replace(",", " | "),
    "tabs in UTF-16": lambda table: table.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "compressed": lambda table: gzip.compress(table.encode("utf-8-sig")),
    "titles": lambda table: f"sep=,\nA report, for May\n\n{table}",
    "long preamble": lambda table: "# a remark\n" * 50 + table,
    "blank rows and remarks": lambda table: table.replace("x\n", "x\n\n,,\n# a remark\n"),
    "fenced": lambda table: f"```csv\n{table}```\n",
    "padded": lambda table: table.replace("\n", ",,\n"),
    "index column": lambda table: "".join(f"{at or ''},{line}\n" for at, line in enumerate(table.splitlines())),
    "quoted": lambda table: "".join('"' + line.replace(",", '", "') + '"\n' for line in table.splitlines()),
    "other headings": lambda table: table[0].upper() + table[1:].replace(",", " (all),", 1),
    "joined": lambda table: table.replace("x\n", f"x\n\ufeff{table.splitlines()[0]}\n"),
    "note of two lines": lambda table: table.replace("x\n", '"one,\ntwo"\n'),
    "short row": lambda table: table.replace(",y", ""),
    "end-of-file mark": lambda table: table + "\x1a",
}
BROKEN = {
    "line 2 is never closed": lambda table: table.replace("x\n", '"x\n'),
    "line 3 is never closed": lambda table: table.replace("\n/b", '\n"/b') + '/c",z\n',
    "two columns named": lambda table: table.replace("note", table.partition(",")[0].upper()),
    "workbook": lambda table: b"PK\x03\x04" + table.encode(),
    "Check that it is whole": lambda table: gzip.compress(table.encode())[:-9],
}


def saved(tmp_path, content):
    (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "table"


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_reads_every_form(tmp_path, kind, form):
    table, read, expected = KINDS[kind]
    assert read(saved(tmp_path, SAVED[form](table))) == expected


@pytest.mark.parametrize("cause", BROKEN)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_names_the_same_fault(tmp_path, kind, cause):
    table, read, _ = KINDS[kind]
    with pytest.raises(FootpathError, match=cause):
        read(saved(tmp_path, BROKEN[cause](table)))


def test_an_import_keeps_an_id_that_looks_like_a_remark_and_counts_a_row_that_is_too_long(tmp_path):
    table = "visitor,time,url,referrer\n#1,5,/a\n#2,6,/b,c,d\n"
    assert views(saved(tmp_path, table)) == [("#1", "/a"), ("", "")]

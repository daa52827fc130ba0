import pytest

from recommender.analysis.topics_file import read_topics


@pytest.mark.parametrize(
    "content",
    [
        "A\u030aland,Countries\nb,Art\nb,People",
        'Topics\n\nviews;Topic;URL\r\n3;"Countries";Åland\r\n4;Art;b\r\n;;\r\n',
        "/page,Topic\nÅland,Countries\nb,Art\nc,#N/A",
        "Page topic\nsection;URL;topic\nx;Åland;Countries\nx;b;Art\n",
        "page topic\nÅland Countries\nb  Art\n",
        "# FORMAT: article category\n\n%C3%85land\tsubject.Countries\nb\tsubject.Art.Painting\nb\tsubject.People",
    ],
)
def test_mapping_files(tmp_path, content):
    (tmp_path / "topics").write_bytes(content.encode())
    assert list(map(read_topics(tmp_path / "topics"), ["%C3%85land", "b", "c"])) == ["Countries", "Art", None]

import pytest

from footpath.analyses.reports import report_of
from footpath.analyses.sources import StoredSite
from footpath.analyses.study import Study
from recommender.errors import FootpathError
from recommender.settings import Settings
from tests.rigs.history import table, walks

VIEWS = table(walks(range(60), "/ /tea/a /tea/b /pots/c") + walks(range(60, 120), "/ /pots/x") + walks([120], "/"))


@pytest.mark.parametrize("task", ["order", "hypotheses", "subgroups", "clusters", "accuracy"])
@pytest.mark.parametrize("count", [0, 1])
def test_too_little_data_is_a_message(task, count):
    try:
        said = report_of(getattr(Study(StoredSite(VIEWS.head(count), {}, Settings())), task)()).finding
    except FootpathError as error:
        said = str(error)
    assert said.endswith(".")


def test_order_studies_the_topics_of_the_rules_or_else_the_folders():
    for rules, topics in (({}, 3), ({"/tea": "Tea"}, 2)):
        found = Study(StoredSite(VIEWS, {}, Settings(topics=rules))).order(max_order=1)
        assert (found.states, found.topics.states, found.topics.topics) == (5, topics, None)


def test_clusters_leave_out_single_steps_unless_asked():
    site = StoredSite(VIEWS, {}, Settings())
    assert [Study(site, min_length=least).clusters(k=2).trails for least in (None, 1, 3)] == [120, 121, 60]

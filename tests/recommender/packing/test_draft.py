import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from recommender.arrays import Floats, Rows, Vector
from recommender.packing.draft import Draft
from recommender.packing.image import ImageFile, pack
from recommender.packing.texts import Names, Texts

SIZE = 6
NUMBERS = st.integers(0, SIZE - 1)
TEXTS = st.text(st.characters() | st.sampled_from("\n\ud800"), max_size=4)


class Model(Struct):
    texts: Texts
    rows: Rows
    table: Floats


def unpacked(value):
    return ImageFile.unpack(pack(value)).image()


def plain(model):
    return dict(model.texts), [model.rows.row(at).pages.tolist() for at in range(SIZE)], model.table.tolist()


EDITS = st.tuples(
    st.dictionaries(NUMBERS, st.none() | TEXTS),
    st.dictionaries(NUMBERS, st.lists(NUMBERS, max_size=3)),
    st.dictionaries(NUMBERS, st.integers(0, 99)),
)


@given(st.dictionaries(NUMBERS, TEXTS), st.lists(EDITS, max_size=3))
def test_each_state_is_what_the_same_edits_make_of_plain_values(texts, edits):
    empty = Rows.of(SIZE, *np.zeros((3, 0), int)).editable()
    image = unpacked(Model(Texts.of(texts, SIZE), empty, np.zeros((SIZE, 3), np.float16)))
    states = [(image.read(Model), (texts, [[]] * SIZE, [[0] * 3] * SIZE))]
    for new_texts, new_rows, values in edits:
        model = (draft := Draft(image)).image.read(Model)
        model.texts = draft.with_texts(model.texts, new_texts)
        model.rows = draft.with_rows(
            model.rows, {at: Vector(np.array(row), np.array(row)) for at, row in new_rows.items()}
        )
        draft.put(model.table, list(values), np.array(list(values.values()))[:, None])
        (image := image.copy()).apply(draft.update_to(model))
        texts, rows, table = states[-1][1]
        texts = {at: text for at, text in (texts | new_texts).items() if text is not None}
        table = [[values[at]] * 3 if at in values else row for at, row in enumerate(table)]
        states.append((image.read(Model), (texts, [new_rows.get(at, row) for at, row in enumerate(rows)], table)))
    assert [plain(model) for model, _ in states] == [expected for _, expected in states]


@given(st.lists(TEXTS.filter(bool), unique=True, max_size=12), st.integers(0, 12))
def test_names_are_found_whether_packed_added_or_erased(names, cut):
    draft = Draft(unpacked(Names.of(names[:cut], len(names[cut:]), plain=True)))
    found = draft.with_names(draft.image.read(Names), names[cut:])
    assert (list(found), [found.number(name) for name in names]) == (names, list(range(len(names))))
    for erased, name in enumerate(names):
        draft.erase(found, erased)
        assert name not in found
        assert [found.number(name) for name in names[erased + 1 :]] == list(range(erased + 1, len(names)))


def test_an_array_that_outgrows_its_room_is_sent_whole():
    draft = Draft(image := unpacked([np.arange(3.0), np.arange(2.0)]))
    first, second = draft.image.read(list[Floats])
    image.apply(draft.update_to([draft.extended(first, np.ones(100_000)), second]))
    assert [array.sum() for array in image.read(list[Floats])] == [100_003, 1]


def test_a_search_tries_only_the_texts_that_are_new():
    tried, draft = [], Draft(unpacked(Texts.of({0: "/a/1", 1: "/a/2", 2: "/b"}, 4)))
    before = draft.image.read(Texts)
    assert before.search("key", lambda text: not tried.append(text), "a").tolist() == [0, 1]
    after = draft.with_texts(before, {1: "/b/2", 3: "/a/3"})
    after.searches = before.searches
    assert after.search("key", lambda text: not tried.append(text), "a").tolist() == [0, 3]
    assert tried == ["/a/1", "/a/2", "/a/3"]

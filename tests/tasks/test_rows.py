import json

from hypothesis import given
from hypothesis import strategies as st

from burnish.digest import digest
from burnish.tasks.candidate import Demo
from burnish.tasks.pool import Pool
from burnish.tasks.rows import Row, load_split
from burnish.tasks.spec import Data
from burnish.tasks.task import load_task
from tests.project import tickets

texts = st.lists(st.text("abcAB ", min_size=1, max_size=6).filter(str.strip), min_size=1)


def split_of(folder, inputs):
    lines = (json.dumps({"text": text, "label": "x"}) for text in inputs)
    (folder / "rows.jsonl").write_text("\n".join(lines))
    return load_split(Data(path="rows.jsonl", input="{text}", answer="label"), folder)


@given(first=texts, more=texts, random=st.randoms(use_true_random=False))
def test_a_row_keeps_its_side_as_the_file_grows(tmp_path_factory, first, more, random):
    folder, grown = tmp_path_factory.mktemp("split"), first + more
    before = split_of(folder, first)
    after = split_of(folder, random.sample(grown, len(grown)))
    assert [row for row in after.test if row in before.test] == before.test
    assert set(before.train) <= set(after.train)
    train, test = (
        {" ".join(r.input.lower().split()) for r in s} for s in (after.train, after.test)
    )
    assert not train & test


def test_the_digest_is_fixed_since_stored_splits_rest_on_it():
    assert digest("my parcel") == "9d351590a7a01d10"


def test_the_seed_does_not_move_the_split(project):
    assert load_task(project.task(seed=1)).split == load_task(project.task(seed=2)).split


def test_a_file_sorted_by_label_is_mixed(project):
    project.rows(sorted(tickets(1000), key=lambda row: row[1]))
    split = load_task(project.path).split
    assert 260 < len(split.test) < 340
    assert len({row.answers for row in split.train[:20]}) == 4
    assert len({row.answers for row in split.test[:20]}) == 4


def test_a_row_in_both_files_is_only_held_out(project):
    project.rows([*tickets(10), ("Shared  ROW", "billing")], "train.csv")
    project.rows([*tickets(5, 10), ("shared row", "account")], "test.csv")
    task = load_task(project.task(data={"path": None, "train": "train.csv", "test": "test.csv"}))
    assert (len(task.split.train), len(task.split.test)) == (10, 6)
    assert "1 repeated rows" in task.split.notes[0]


def test_the_nearest_demonstration_is_last_and_never_the_row_itself():
    inputs = ["reset my password", "Where is my parcel", "where is my parcel now", "a parcel"]
    nearest = Pool(Demo(text, "x") for text in inputs).nearest(Row.of("where is my parcel"), 2)
    assert [demo.input for demo in nearest] == ["a parcel", "where is my parcel now"]

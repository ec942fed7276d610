import json

import pyarrow
import pyarrow.parquet
import pytest

from burnish import BadInput
from burnish.tasks.rows import load_split
from burnish.tasks.spec import Data

ROWS = [("my parcel", "007"), ("a café, closed", "NA"), ('two\n"lines"', "1.10"), ("x", "no")]
CSV = 'text,label\nmy parcel,007\n"a café, closed",NA\n"two\n""lines""",1.10\nx,no\n'
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
LINES = "\n".join(map(json.dumps, RECORDS))


def load(folder, name, content=None, **keys):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    split = load_split(Data(**{"path": name, "input": "{text}", "answer": "label"} | keys), folder)
    return sorted((row.input, *row.answers) for row in split.train + split.test)


def separated(separator):
    return CSV.replace(",", separator).replace(f"café{separator}", "café,")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CSV),
        ("bom.csv", "\ufeff" + CSV),
        ("windows.CSV", CSV.replace("\n", "\r\n")),
        ("mac.csv", CSV.replace("\n", "\r")),
        ("semicolons.csv", separated(";")),
        ("tabs.tsv", separated("\t")),
        ("blank.csv", "\n" + CSV.replace("007\n", "007\n\n,\n") + "\n\n"),
        ("titled.csv", "Tickets, exported in May\n\n" + CSV),
        ("case.csv", CSV.replace("text,label", " Text , LABEL")),
        ("decomposed.csv", CSV.replace("é", "e\u0301")),
        ("array.json", json.dumps(RECORDS, indent=1)),
        ("keyed.json", json.dumps({"canary": "x", "examples": RECORDS})),
        ("lines.json", LINES),
        ("numbers.jsonl", "\ufeff" + LINES.replace('"1.10"', "1.10") + "\n\n"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, name, content):
    assert load(tmp_path, name, content) == sorted(ROWS)


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert load(tmp_path, "a.parquet") == sorted(ROWS)


def test_no_header_and_another_encoding(tmp_path):
    content = CSV.partition("\n")[2].encode("cp1252")
    keys = {"columns": ["text", "label"], "encoding": "cp1252"}
    assert load(tmp_path, "a.csv", content, **keys) == sorted(ROWS)


def test_nested_fields_several_answers_and_plain_braces(tmp_path):
    record = {"q": {"text": "{label} {0}"}, "label": ["a", "b"]}
    rows = load(tmp_path, "a.jsonl", json.dumps(record), input='{q.text} as {"n": 1}')
    assert rows == [('{label} {0} as {"n": 1}', "a", "b")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV + "one,two,three\n", r"a\.csv:7: this row has 3 fields and the header has 2"),
        ("a.csv", CSV + "no answer,\n", r"a\.csv:7: 'label' is empty"),
        ("a.csv", CSV + '"open,a\nb,c\n', r"a\.csv:7: .*must end with one"),
        ("a.csv", CSV.replace("label", "lable"), "did you mean 'lable'"),
        ("a.csv", "text,label,label\na,b,c\n", "2 columns are named 'label'"),
        ("a.csv", "text,label\n", "holds no rows"),
        ("a.csv", "", "holds no rows"),
        ("a.csv", CSV.encode("cp1252"), "save it as UTF-8"),
        ("a.csv", None, r"a\.csv: cannot be read"),
        ("a.jsonl", LINES + '\n{"text": ', r"a\.jsonl:5: not valid JSON"),
        ("a.json", "[1, 2]", "record 1: should be an object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.parquet", CSV, "not a readable Parquet file"),
        ("a.pdf", CSV, r"should be \.csv"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_named_with_its_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(BadInput, match=message):
        load(tmp_path, name, content)


def test_an_input_that_shows_the_answer_is_refused(tmp_path):
    with pytest.raises(BadInput, match="shows the answer column"):
        load(tmp_path, "a.csv", CSV, input="{text} {label}")

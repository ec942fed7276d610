"""Set the reasoning tasks up in a folder, where `burnish run` takes them as they are.

    python benchmarks/prepare.py DATA FOLDER

Most read their data in place. Those that are XML, in several files or nested get a flat copy.
"""

import csv
import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

TASKS = Path(__file__).parent / "tasks"
NUMBER = r"-?\d+(\.\d+|/\d+)?"

Records = Iterator[dict[str, str]]


def asdiv(data: Path) -> Records:
    for problem in ElementTree.parse(data / "asdiv/ASDiv.xml").iter("Problem"):
        text = {part.tag: part.text or "" for part in problem}
        if number := re.fullmatch(rf"({NUMBER})( \([^()]*\))?", text["Answer"]):
            yield {"question": f"{text['Body']} {text['Question']}", "answer": number[1]}


def gsm_plus(data: Path) -> Records:
    with (data / "gsm_plus/gsmplus_testmini.jsonl").open(encoding="utf-8") as file:
        yield from (row for row in map(json.loads, file) if re.fullmatch(NUMBER, row["answer"]))


def mmlu(data: Path) -> Records:
    for path in sorted(data.glob("mmlu/*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for question, *options, answer in csv.reader(file):
                lines = [f"({letter}) {text}" for letter, text in zip("ABCD", options, strict=True)]
                yield {"question": "\n".join([question, *lines]), "answer": answer}


def clutrr(data: Path) -> Records:
    for path in sorted(data.glob("clutrr/*_test.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def hotpotqa(data: Path) -> Records:
    for row in json.loads((data / "hotpotqa/hotpotqa_train.json").read_text("utf-8")):
        passages = (f"{title}: {''.join(sentences)}" for title, sentences in row["context"])
        yield {"context": "\n".join(passages), "question": row["question"], "answer": row["answer"]}


def prepare(data: Path, folder: Path) -> None:
    shutil.copytree(TASKS, folder, dirs_exist_ok=True)
    (folder / "data").unlink(missing_ok=True)
    (folder / "data").symlink_to(data.absolute())
    (folder / "prepared").mkdir(exist_ok=True)
    for read in (asdiv, gsm_plus, mmlu, clutrr, hotpotqa):
        if (data / read.__name__).is_dir():
            lines = "".join(f"{json.dumps(record)}\n" for record in read(data))
            (folder / "prepared" / f"{read.__name__}.jsonl").write_text(lines)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    prepare(*map(Path, sys.argv[1:]))

"""Read the answer out of a reply. None means that it gives no single answer."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

_THOUGHT = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.S | re.I)
_STATED = re.compile(r"####|\banswer[*_]{0,3}(?: is\b:?|[\"']? {0,3}[:=])", re.I)
_DECORATION = " \t\n*`\"'“”"
_DENIAL = r"(?:\bnot|n['\u2019]t|\bnever|\bneither|\bnor|\brather than|\binstead of)"
_DENIED = re.compile(_DENIAL + r"(?: (?:a|an|the|about|be|really))*[ *\"'`($]*\Z", re.I)

_NUMBER = (
    r"(?:(?<![\w)])-)?[$€£]?"
    r"(?:\d{1,3}(?:,\d{3}){1,20}(?!\d)(?:\.\d{1,60})?|\d{1,60}(?:\.\d{1,60})?|(?<![\w.])\.\d{1,60})"
    r"(?:[eE][-+]?\d{1,2}\b|/\d{1,60}(?![\d.]\d))?"
)
_NUMBERS = re.compile(rf"(?<![\d^]){_NUMBER}(?!\d)")
_OR = re.compile(r"[^\d.\n]{0,20}\bor\b(?: (?:maybe|perhaps|possibly))?[ *]*")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")

_LETTER = r"[(\[${*_ ]{0,6}([A-Za-z])[)\]$}*_]{0,6}"
_LEADING_LETTER = re.compile(rf"(?:(?:option|choice) )?{_LETTER}(?![\w'\u2019])", re.I)
_SECOND_LETTER = re.compile(r" {0,3}(?:,|/|&|,? ?or |,? ?and )[(\[${*_ ]{0,6}[A-Za-z]\b(?! [a-z])")
_NAMED_LETTER = re.compile(r"\(([A-Z])\)|\b(?i:option|choice) ([A-Z])\b|\bis \**([A-Z])\**\.?\Z")


def visible(reply: str) -> str:
    """The reply without the model's thinking, finished or not."""
    return _THOUGHT.sub("", reply).rpartition("</think>")[2].strip()


def boxed(text: str) -> str | None:
    _, mark, rest = text.rpartition("\\boxed{")
    depth = 1
    for n, character in enumerate(rest if mark else ""):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if not depth:
            return rest[:n]
    return None


def stated(text: str) -> str | None:
    """What the reply itself marks as its answer, in a box or on an `Answer:` line."""
    if (inside := boxed(text)) is not None:
        return re.sub(r"\\text(?:bf)?\{([^{}]*)\}", r"\1", inside)
    *before, last = _STATED.split(text)
    return last.lstrip(" \t\n*").partition("\n")[0].strip() if before else None


def plain(text: str) -> str:
    """Text without letter case, spacing, surrounding quotes or a final full stop."""
    tidy = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return tidy.strip(_DECORATION).removesuffix(".").strip(_DECORATION) or tidy


def read_number(text: str) -> Fraction | None:
    """The stated number, or else the last."""
    text = _LATEX_FRACTION.sub(r"\1/\2", text.replace("\u2212", "-"))
    text = text.replace("{,}", ",").replace("\\$", "$").replace("\\!", "")
    span = stated(text)
    scope = text if span is None else span.rpartition("=")[2]
    found = [
        match
        for match in _NUMBERS.finditer(scope)
        if not _DENIED.search(scope[max(0, match.start() - 30) : match.start()])
    ]
    if not found:
        return None
    pair = found[-2:] if span is None else found[:2]
    try:
        values = [Fraction(re.sub(r"[$€£,]", "", match[0])) for match in pair]
    except (ValueError, ZeroDivisionError):
        return None
    if len(set(values)) > 1 and _OR.fullmatch(scope[pair[0].end() : pair[1].start()]):
        return None
    return values[-1] if span is None else values[0]


def read_choice(text: str) -> str | None:
    """The letter of a multiple-choice answer."""
    span = stated(text)
    scope = (text if span is None else span).strip()
    if lead := _LEADING_LETTER.match(scope):
        rest = scope[lead.end() :]
        is_word = lead[0] == lead[1] and lead[1] in "AaIi" and re.match(r" (?!is |or )[a-z]", rest)
        is_list = span is None and re.search(r"^\(?[A-Z][.)] ", rest, re.M)
        if _SECOND_LETTER.match(rest) or is_list:
            return None
        if not is_word and not re.match(r"\.[a-z]|-\w", rest):
            return lead[1].upper()
    letters = {"".join(groups) for groups in _NAMED_LETTER.findall(scope)}
    return letters.pop() if len(letters) == 1 else None


class Labels:
    """Reads which one of a set of labels a reply gives."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.known = set(labels)
        self._by_spelling = {self.spelling(label): label for label in sorted(self.known)}
        longest_first = sorted(self._by_spelling, key=len, reverse=True)
        options = "|".join(map(re.escape, longest_first))
        self._mention = re.compile(rf"(?<![a-z0-9])(?<!\d\.)(?:{options})(?![a-z0-9]|\.\d)")

    @staticmethod
    def spelling(text: str) -> str:
        return plain(re.sub(r"_|(?<=[^\W\d])-(?=[^\W\d])", " ", text)) or text

    def read(self, text: str) -> str | None:
        for scope in (text, stated(text) or text):
            if whole := self._by_spelling.get(self.spelling(scope)):
                return whole
        # `card_arrival_late` is a label of the model's own making, and no mention of ours.
        scope = re.sub(r"[^\W_]+(?:_[^\W_]+)+|\w+", self._unless_invented, scope)
        scope = self.spelling(scope)
        named = {
            match[0]
            for match in self._mention.finditer(scope)
            if not _DENIED.search(scope[max(0, match.start() - 30) : match.start()])
        }
        return self._by_spelling[named.pop()] if len(named) == 1 else None

    def _unless_invented(self, word: re.Match[str]) -> str:
        compound = "_" in word[0].strip("_")
        part_of_label = compound and any(word[0].casefold() in k.casefold() for k in self.known)
        known = not compound or part_of_label or self.spelling(word[0]) in self._by_spelling
        return word[0] if known else "?"

"""Chooses the headings among the candidates, and notes the evidence for each."""

import re
from collections import Counter
from itertools import pairwise

from octavo.numbering import read_label
from octavo.prose import ends_clause, ends_sentence, has_cjk, is_source_note, reading_length
from octavo.structure.body import Body
from octavo.structure.headings.candidates import Candidate, is_title_case
from octavo.structure.headings.sequences import sequences

_LARGER = 1.12  # times the body size
_MUCH_LARGER = 1.35
_SMALLER = 0.86
_NOT_A_TITLE = re.compile(
    r"单位[:：]|币种[:：]|[(（].*[)）]$|.*(?:@|://|[☐☑=])|/s/|[A-Z][a-z]+ \d{1,2}, \d{4}$|\d{4} ?年 ?\d+ ?月"
)
_LETTERS = re.compile(r"[^\W\d_]{2}|[\u4e00-\u9fff]")
_CJK_HEADING_FACE = re.compile("黑|hei|gothic|biaosong|标宋|XBS", re.IGNORECASE)
_NOT_UNDER_A_TITLE = ("", "caption")


def join_wrapped(candidates: list[Candidate], body: Body) -> list[Candidate]:
    """Make one candidate of "Chapter 3" and the title under it, or of the lines of one title."""
    joined: list[Candidate] = []
    for candidate in candidates:
        first = joined[-1] if joined else None
        if first and _wraps_into(first, candidate, body):
            first.text += " " * (not first.title or not has_cjk(first.text[-1])) + candidate.text
            first.look = max(first.look, candidate.look, key=lambda look: (look.size, look.bold))
            first.label = first.label or read_label(first.text)
            first.tail.append(candidate)
            first.space_below, first.before, first.ends_page = (
                candidate.space_below,
                candidate.before,
                candidate.ends_page,
            )
        else:
            joined.append(candidate)
    return joined


def _wraps_into(first: Candidate, second: Candidate, body: Body) -> bool:
    last = first.tail[-1] if first.tail else first
    if second.position != last.position + 1 or second.page != first.page or second.label or second.is_prose:
        return False
    if first.cut or second.cut or ends_clause(second.text) or second.lines > 3:
        return False
    if first.text in ("CHAPTER", "Chapter", "PART", "APPENDIX") and " " not in second.text:
        return True
    number_alone = (
        (first.label.form == "division" or _is_larger(first, body)) and not first.title if first.label else False
    )
    if number_alone or (first.text.isdigit() and first.look.size > _MUCH_LARGER * body.size):
        marked = second.look.bold or second.look.capitals or second.centered or _is_larger(second, body)
        return (
            marked
            and (first.centered == second.centered or second.look.capitals)
            and first.indent < second.indent + 20
            and second.space_above < 6
        )
    same = first.look == second.look and (first.look.bold or _is_larger(first, body)) and len(first.tail) < 2
    dangling = first.text.endswith((",", "、", "-", " and", " of", " the", " for", " to")) or second.text[0].islower()
    return same and second.space_above < 0.9 and dangling


def choose_headings(candidates: list[Candidate], body: Body) -> list[Candidate]:
    for candidate in candidates:
        if not candidate.is_prose and (reasons := _typography(candidate, body)):
            candidate.evidence += reasons
    _drop_crowds(candidates)
    for members in sequences(candidates):
        _weigh_sequence(members, body)
    _promote_children(candidates, body)
    return [candidate for candidate in candidates if candidate.evidence]


def _is_larger(candidate: Candidate, body: Body) -> bool:
    return candidate.look.size > _LARGER * body.size


def _typography(candidate: Candidate, body: Body) -> list[str]:
    text, look, label = candidate.text, candidate.look, candidate.label
    larger, bold = _is_larger(candidate, body), look.bold and not body.bold
    numbered = bool(label and label.form != "bare")
    if candidate.evidence:
        return ["size"] * larger + ["bold"] * bold
    if candidate.cut or not _LETTERS.search(text) or _NOT_A_TITLE.match(text) or is_source_note(text):
        return []
    if candidate.before == "signature" and not numbered and not text.lower().startswith("signature"):
        return []
    length = reading_length(text)
    if sum(map(str.isalnum, text)) < 0.5 * len(text):
        return []
    if look.size < _SMALLER * body.size and not (numbered and bold):
        return []
    if text[0].islower() and not (numbered or larger or (bold and length < 30 and candidate.before != "")):
        return []
    if text.endswith((",", ";", "，", "；")) or (candidate.before == "" and not (larger or candidate.opens_page)):
        return []
    if ends_sentence(text) and text[-1] not in "?？!":
        if length > 60 or not (numbered or is_title_case(text)) or not (bold or larger):
            return []
    if length > (300 if numbered or look.size > _MUCH_LARGER * body.size else 130) or candidate.lines > (
        4 if larger or numbered else 3
    ):
        return []
    if larger and (
        bold
        or numbered
        or look.size > _MUCH_LARGER * body.size
        or (candidate.lines <= 2 and not text.endswith((":", "：")))
    ):
        return ["size"] + ["bold"] * bold
    if bold and not numbered and (text[0] in "*†" or (text[-1] in ":：" and length > 45)):
        return []
    if bold:
        return ["bold"] if numbered or candidate.space_above > 0.25 or candidate.centered or has_cjk(text) else []
    if look.italic and numbered and not ends_clause(text):
        return ["italic"]
    if candidate.lines > 1 + numbered or ends_clause(text) or length > 100:
        return []
    apart = candidate.space_above > 0.5 and candidate.space_above >= candidate.space_below - 0.15
    marks = {
        "font": look.font not in body.fonts
        and (apart or numbered)
        and (not has_cjk(text) or bool(_CJK_HEADING_FACE.search(look.font))),
        "color": look.color not in body.colors and _is_tinted(look.color) and apart,
        "capitals": look.capitals and apart and len(text) > 5,
        "italic": look.italic and apart and is_title_case(text) and not candidate.centered,
    }
    reasons = [reason for reason, holds in marks.items() if holds]
    return reasons if candidate.before in ("paragraph", "list_item") or numbered or len(reasons) > 1 else []


def _is_tinted(color: int) -> bool:
    return max(color.to_bytes(3)) - min(color.to_bytes(3)) > 60


def _drop_crowds(candidates: list[Candidate]) -> None:
    """Many lines in one style with nothing between them are a list of names or an address, not headings."""
    crowd: list[Candidate] = []
    for candidate in (*candidates, None):
        if crowd and not (
            candidate
            and candidate.evidence
            and candidate.look == crowd[-1].look
            and candidate.follows(crowd[-1])
            and not candidate.label
        ):
            for member in crowd if len(crowd) > 3 else ():
                if not {"contents", "bookmark", "hint"} & set(member.evidence):
                    member.evidence.clear()
            crowd = []
        if candidate and candidate.evidence and not candidate.label:
            crowd.append(candidate)


def _reads_as_title(candidate: Candidate) -> bool:
    title, label = candidate.title, candidate.label
    if candidate.is_prose or label is None:
        return False
    if candidate.cut:
        return label.form in ("division", "path") and not has_cjk(title)
    if not title:
        return label.form == "division"
    if not _LETTERS.search(title) or title[0].islower():
        return False
    if has_cjk(title):
        return (
            len(title) <= 36 and candidate.lines == 1 and not re.search("[。；;，,]$|。|[:：].{6}|[☐☑]", candidate.text)
        )
    if is_title_case(title):
        return len(title) <= 280 and not candidate.text.endswith((",", ";", ":", " and", " or"))
    return label.form in ("division", "path") and len(title) <= 80 and not ends_clause(candidate.text)


def _weigh_sequence(members: list[Candidate], body: Body) -> None:
    """Siblings share their fate: titles that each lead a text are headings, and the rest are a list."""
    label = members[0].label
    chosen = [member for member in members if member.evidence]
    titles = [member for member in members if _reads_as_title(member)]
    leading = sum(not other.follows(one) for one, other in pairwise(members))
    if len(members) > 1 and len(chosen) >= 0.5 * len(members):
        looks = Counter(member.look for member in chosen)
        for member in members:
            if (
                member.evidence
                or member in titles
                or (member.look in looks and member.look.bold and not member.is_prose)
            ):
                member.evidence.append("sequence")
    elif label and label.form != "bare" and len(members) > 1 and len(titles) >= 0.66 * len(members):
        if leading >= 0.5 * (len(members) - 1) and members[0].look.size >= _SMALLER * body.size:
            for member in titles:
                member.evidence.append("sequence")
    elif len(members) > 3 and len(chosen) < 0.3 * len(members):
        for member in chosen:
            if member.evidence == ["bold"]:
                member.evidence.clear()


def _promote_children(candidates: list[Candidate], body: Body) -> None:
    """A lone "1.2.1" under heading 1.2 is a heading, and so is a lone "Chapter 1" on a line of its own."""
    paths = {c.reading.path for c in candidates if c.evidence and c.reading}
    for candidate in candidates:
        label, reading = candidate.label, candidate.reading
        if (
            candidate.evidence
            or not label
            or not reading
            or candidate.previous
            or candidate.next
            or not _reads_as_title(candidate)
        ):
            continue
        if candidate.look.size >= _SMALLER * body.size and candidate.before not in _NOT_UNDER_A_TITLE:
            if (label.form == "path" and reading.path[:-1] in paths) or (
                label.form == "division"
                and (not candidate.cut or len(reading.path) > 1)
                and candidate.space_above > 0.4
            ):
                candidate.evidence.append("numbering")

"""Gives each heading its level, by asking of each open section in turn whether it holds the new heading."""

import re
from collections import Counter
from enum import Enum

from octavo.structure.headings.candidates import Candidate, Look
from octavo.structure.headings.listings import CONTENTS_TITLE

_RANKS = {
    name: rank
    for rank, names in enumerate(
        (
            "exhibit book title 第编 第篇",
            "第分编 第部分 part",
            "chapter 第章 appendix annex schedule 附录 附錄 附件",
            "article 第节 第節",
            "section § item 第条 第條",
            "note",
        )
    )
    for name in names.split()
}
_ATTACHMENTS = frozenset({"exhibit", "annex", "schedule", "附件"})
_FRONT_OR_BACK = re.compile(
    r"(?:table of )?contents|index|preface|foreword|references|bibliography|acknowledge?ments?|signatures?|glossary"
    r"|list of (?:tables|figures)|目 ?录|前 ?言|序 ?言?|索 ?引|参考文献|致 ?谢|附 ?则|附 ?录",
    re.IGNORECASE,
)
_SAME_INDENT = 3.0  # points
_MUCH_LARGER = 1.2

Kind = tuple[str, Look | None]


class Relation(Enum):
    """Of an open section to a new heading."""

    HOLDS = 1
    EQUALS = 0
    YIELDS = -1


def assign_levels(headings: list[Candidate]) -> None:
    """Levels never skip, since each is one more than that of the section that holds it."""
    nesting = Nesting(headings)
    stack: list[Candidate] = []
    for heading in headings:
        if heading.previous in stack and _listings_allow(heading.previous, heading, stack):
            del stack[stack.index(heading.previous) :]
        else:
            while stack and (relation := _relation(stack, heading, nesting)) is not Relation.HOLDS:
                stack.pop()
                if relation is Relation.EQUALS:
                    break
        stack.append(heading)
        heading.level = len(stack)


def _listings_allow(previous: Candidate, heading: Candidate, stack: list[Candidate]) -> bool:
    inner = stack[stack.index(previous) :]
    return not heading.listed or not any(other.listed and other.listed < heading.listed for other in inner)


def _kind(heading: Candidate) -> Kind:
    return (heading.reading.scheme, None) if heading.reading else ("centered" * heading.centered, heading.look)


class Nesting:
    """The document's own order of styles: which kinds of heading are seen between two neighbours of a sequence."""

    def __init__(self, headings: list[Candidate]) -> None:
        self._counts: Counter[tuple[Kind, Kind]] = Counter()
        self._held_by_elders: dict[Candidate, set[Kind]] = {}
        self._starts = Counter(_kind(heading) for heading in headings if heading.next and not heading.previous)
        inside: dict[Candidate, set[Kind]] = {}
        for heading in headings:
            if heading.previous in inside:
                kinds = inside.pop(heading.previous)
                self._counts.update((_kind(heading), kind) for kind in kinds)
                self._held_by_elders[heading] = kinds | self._held_by_elders.pop(heading.previous, set())
            for kinds in inside.values():
                kinds.add(_kind(heading))
            if heading.next:
                inside[heading] = set()

    def balance(self, outer: Candidate, inner: Candidate) -> int:
        """Positive if the first's kind more often holds the second's than the reverse."""
        return self._counts[_kind(outer), _kind(inner)] - self._counts[_kind(inner), _kind(outer)]

    def runs_once(self, heading: Candidate) -> bool:
        """Whether the document has just one sequence of this kind."""
        return self._starts[_kind(heading)] == 1

    def elders_held(self, last: Candidate, inner: Candidate) -> bool:
        return _kind(inner) in self._held_by_elders.get(last, ())


def _compare(one: float, other: float, tolerance: float = 0) -> Relation:
    """The lower number holds the higher."""
    return Relation.EQUALS if abs(one - other) <= tolerance else Relation.HOLDS if one < other else Relation.YIELDS


def _division(heading: Candidate) -> str | None:
    return (
        heading.reading.scheme.rstrip(".")
        if heading.reading and heading.label and heading.label.form == "division"
        else None
    )


def _relation(stack: list[Candidate], heading: Candidate, nesting: Nesting) -> Relation:
    section = stack[-1]
    if section.listed and heading.listed:
        return _compare(section.listed, heading.listed)
    if heading.listed and not section.listed and any(other.listed for other in stack):
        return Relation.YIELDS
    return (
        _by_numbers(stack, heading, nesting)
        or _by_listings(stack, heading)
        or _by_sequence(stack, heading, nesting)
        or _by_typography(stack, heading, nesting)
    )


def _by_numbers(stack: list[Candidate], heading: Candidate, nesting: Nesting) -> Relation | None:
    section = stack[-1]
    outer, inner = _division(section), _division(heading)
    if inner in _ATTACHMENTS and heading.opens_page:
        return Relation.EQUALS if outer == inner else Relation.HOLDS if outer == "exhibit" else Relation.YIELDS
    if inner and _RANKS[inner] <= _RANKS["article"] and heading.next and not section.label and not section.listed:
        is_front_matter = nesting.runs_once(heading) and "contents" not in section.evidence
        if is_front_matter or section.look == heading.look:
            return Relation.YIELDS
    if outer in _ATTACHMENTS and section.opens_page:
        return Relation.HOLDS
    if heading.reading and len(heading.reading.path) > 1 and heading.label and "." in heading.reading.scheme:
        path = heading.reading.path
        for other in reversed(stack):
            if other.reading and other.label and _is_prefix(other, path):
                return Relation.HOLDS if other is section else Relation.YIELDS
        if section.reading and section.reading.scheme.startswith(("1.1", heading.reading.scheme)):
            return _compare(len(section.reading.path), len(path))
    if outer and inner and (outer != inner or section.look == heading.look):
        nested_parts = outer != inner and section.look.size > heading.look.size * 1.05
        return Relation.HOLDS if nested_parts else _compare(_RANKS[outer], _RANKS[inner])
    if (
        inner
        and not outer
        and any(
            (other := _division(each))
            and _RANKS[other] >= _RANKS[inner]
            and each.look.size <= heading.look.size
            and other not in _ATTACHMENTS
            for each in stack
        )
    ):
        return Relation.YIELDS
    return None


def _is_prefix(section: Candidate, path: tuple[int, ...]) -> bool:
    if not section.reading or not section.label or section.reading.scheme.startswith("("):
        return False
    own = section.reading.path
    return len(own) < len(path) and (path[: len(own)] == own or path[: len(own)] == (own[0] + 100,))


def _by_listings(stack: list[Candidate], heading: Candidate) -> Relation | None:
    section = stack[-1]
    if section.entry_indent is not None and heading.entry_indent is not None:
        relation = _compare(section.entry_indent, heading.entry_indent, _SAME_INDENT)
        if abs(section.entry_indent - heading.entry_indent) < 90 and (
            relation is not Relation.EQUALS or _are_peers(section, heading)
        ):
            return relation
    if section.hint and heading.hint and not (section.reading and heading.reading):
        return _compare(section.hint, heading.hint)
    if (
        not heading.listed
        and section.listed
        and heading.look.size <= section.look.size
        and not _FRONT_OR_BACK.fullmatch(heading.text)
    ):
        return Relation.HOLDS
    return None


def _are_peers(section: Candidate, heading: Candidate) -> bool:
    """A preface, a chapter and an appendix are set alike, though they are numbered differently."""
    differently_numbered = (
        not (section.label and heading.label)
        or bool(_division(heading)) != bool(_division(section))
        and heading.opens_page
        and section.opens_page
    )
    return _kind(section) == _kind(heading) or (section.look == heading.look and differently_numbered)


def _by_sequence(stack: list[Candidate], heading: Candidate, nesting: Nesting) -> Relation | None:
    """What lies between 3 and 4 is inside 3. The last of a sequence holds what its elders held."""
    section = stack[-1]
    goes_on = section.next is not None and section.next.position > heading.position
    if heading.look.size > _MUCH_LARGER * section.look.size:
        return Relation.HOLDS if goes_on and not _division(section) and not heading.reading else None
    if goes_on:
        return Relation.HOLDS
    if CONTENTS_TITLE.fullmatch(section.text) or (
        _FRONT_OR_BACK.fullmatch(section.text) and heading.look.size >= section.look.size and heading.label
    ):
        return Relation.YIELDS
    if _FRONT_OR_BACK.fullmatch(heading.text) and (heading.opens_page or heading.look.capitals):
        return Relation.YIELDS if heading.look.size >= section.look.size else None
    if section.reading and _kind(section) != _kind(heading) and nesting.balance(section, heading) > 0:
        if heading.reading or not _resumes(stack, heading) or nesting.elders_held(section, heading):
            return Relation.HOLDS
    return None


def _resumes(stack: list[Candidate], heading: Candidate) -> bool:
    return any(_kind(other) == _kind(heading) for other in stack)


def _weight(heading: Candidate) -> tuple[bool, bool, bool, bool, bool]:
    look = heading.look
    return not heading.cut, look.bold, look.capitals, heading.centered, not look.italic


def _by_typography(stack: list[Candidate], heading: Candidate, nesting: Nesting) -> Relation:
    section = stack[-1]
    if abs(section.look.size - heading.look.size) > 0.04 * heading.look.size:
        is_cover = (
            section.page == 1
            and not section.label
            and "contents" in heading.evidence
            and "contents" not in section.evidence
        )
        return Relation.YIELDS if is_cover else _compare(heading.look.size, section.look.size)
    if _kind(section) == _kind(heading) and bool(section.cut) == bool(heading.cut):
        restarts = heading.reading and heading.reading.path[-1] == 1 and section.look.bold and not heading.look.bold
        return Relation.HOLDS if restarts else Relation.EQUALS
    if heading.opens_page and section.opens_page and section.look == heading.look and _division(heading) == "appendix":
        return Relation.EQUALS
    if heading.reading:
        begins = heading.reading.path[-1] <= 1 and nesting.balance(section, heading) >= 0
        if begins and (heading.look.bold <= section.look.bold or section.reading):
            return Relation.HOLDS
        if (
            _resumes(stack, heading)
            or nesting.balance(section, heading) < 0
            or (not section.reading and section.look == heading.look)
        ):
            return Relation.YIELDS
    elif section.reading and section.look == heading.look:
        if _resumes(stack, heading) or heading.centered > section.centered:
            return Relation.YIELDS
        is_display = bool(section.label and section.label.form in ("bare", "path"))
        is_top = len(stack) == 1 and section.centered == heading.centered and not nesting.elders_held(section, heading)
        return Relation.EQUALS if is_display or is_top else Relation.HOLDS
    elif all(each.centered and each.opens_page and each.look.bold for each in (section, heading)):
        return Relation.EQUALS
    if _weight(section) != _weight(heading):
        return Relation.HOLDS if _weight(section) > _weight(heading) else Relation.YIELDS
    return Relation.YIELDS if _resumes(stack, heading) else Relation.HOLDS

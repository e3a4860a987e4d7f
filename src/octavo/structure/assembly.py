"""The second pass: two surveys of the stored pages, then each page is finished in turn."""

from collections.abc import Callable, Iterable

from octavo.schema.draft import Bookmark, DraftPage, DraftTable, Place
from octavo.schema.public import Finding, Page
from octavo.structure.body import BodySurvey
from octavo.structure.furniture.survey import FurnitureSurvey
from octavo.structure.headings.choice import Chooser, choose_headings
from octavo.structure.headings.toc_match import Entry, read_entries
from octavo.structure.headings.tree import HeadingSurvey
from octavo.structure.hyphens import Hyphens
from octavo.structure.links import LinkSurvey
from octavo.structure.notes import link_notes
from octavo.structure.paragraph_joins import ParagraphJoiner
from octavo.structure.publish import publish
from octavo.structure.sizes import SizeSurvey
from octavo.structure.tables.joins import TableSurvey
from octavo.structure.tables.parts import apply_part


class Assembly:
    """What the whole document shows about its pages, and the step that applies it to each.

    `pages` gives fresh copies of the same pages, in order, each time it is called. Training passes its own `choose`.
    """

    def __init__(
        self, pages: Callable[[], Iterable[DraftPage]], bookmarks: list[Bookmark], choose: Chooser = choose_headings
    ) -> None:
        self._sizes = SizeSurvey()
        self._hyphens = Hyphens()
        body_survey, furniture = BodySurvey(), FurnitureSurvey()
        entries: list[Entry] = []
        for page in pages():
            self._sizes.add(page)
            body_survey.add(page)
            entries += read_entries(page)
            furniture.add(page)
            self._hyphens.add(page)
        if self._sizes.has_scans:
            body_survey = BodySurvey()
            for page in pages():
                self._sizes.settle(page)
                body_survey.add(page)
        body = body_survey.result()
        self._furniture = furniture.result(body)
        del furniture  # it holds every block in the margins

        headings, tables = HeadingSurvey(body, entries, bookmarks), TableSurvey()
        self._links = LinkSurvey()
        for page in pages():
            self._sizes.settle(page)
            self._furniture.apply(page)
            tables.add(page)
            headings.add(page)
            self._links.add(page)
        self.tree = headings.result(choose)
        self._tables = tables.result()

        self._paragraphs = ParagraphJoiner(body, self._hyphens)
        self._last_table: tuple[Place, DraftTable | None] | None = None

    @property
    def doubtful_joins(self) -> list[Finding]:
        """The close calls among the joins. The list is complete once every page is finished."""
        return sorted(self._tables.doubts + self._paragraphs.doubts, key=lambda finding: finding.page)

    def finish(self, page: DraftPage) -> Page:
        """Turn a draft into a public page, changing the draft. Call this for each page in order."""
        self._sizes.settle(page)
        self._furniture.apply(page)
        self._hyphens.settle(page)
        last_part = None
        for part in self._tables.parts.get(page.number, ()):
            place, table = self._last_table or (None, None)
            apply_part(part, page, table, self._hyphens)
            last_part = page.blocks[part.index]
            if part.continues and place:
                last_part.continues = place
        self.tree.apply(page)
        if last_part:
            index = next(index for index, block in enumerate(page.blocks) if block is last_part)
            self._last_table = ((page.number, index), last_part.table)
        self._paragraphs.join(page)
        return next(link_notes([publish(page, self._links.apply(page))]))

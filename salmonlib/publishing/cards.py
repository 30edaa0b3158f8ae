"""A card for each module, which gathers what the chapters found of it, and the links that lead there."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np
import pandas as pd
from lxml.html import builder

from salmonlib.analysis.html_tables import table_html
from salmonlib.analysis.prose import count, escape, interval, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import direction, estimate
from salmonlib.interpret.labels import module_name, module_slug
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed
from salmonlib.publishing.markup import parsed, written
from salmonlib.publishing.pages import download_line, table_block

INDEX = "module-cards"
#: By chapter: its tables about modules, and the column of each that names them.
_TABLES = {
    "modules": {"modules": "module", "module-genes": "module"},
    "markers": {"module-ratios": "marker"},
    "importance": {"importance": "name"},
    "enrichment": {"enrichment": "module"},
    "replication": {"module-replication": "module"},
}
#: An edited `modules` chapter gives cards only if its tables still have these columns.
_NEEDED = {"modules": {"module", "label", "size", "explained"}, "module-genes": {"module", "gene", "loading"}}
_MOST_TERMS = 30
#: The texts of a page in which a module's name becomes a link.
_LINKABLE = ".//text()[not({})]".format(
    " or ".join(f"ancestor::{tag}" for tag in ("a", "pre", "code", "h1", "h2", "h3", "script"))
)


class Cards:
    """The modules of one build. A chapter that the analyst edited may have others, and so has no part here."""

    def __init__(self, run: Run, chapters: Sequence[Executed]) -> None:
        self.cohort, self.fdr = run.cohort, run.parameters.fdr
        ran = {done.name: done for done in chapters if done.ran}
        edited = "modules" in ran and ran["modules"].own
        #: The chapters that speak of these modules.
        self.chapters = {
            name: done for name, done in ran.items() if name == "modules" or not (done.own or edited)
        }
        self.tables: dict[str, pd.DataFrame] = {}
        for chapter in _TABLES.keys() & self.chapters.keys():
            for name, column in _TABLES[chapter].items():
                table = self.chapters[chapter].table(name)
                if table is not None and _NEEDED.get(name, set()) <= {*table}:
                    self.tables[name] = table.set_index(column).rename_axis("module")
        if "importance" in self.tables:
            self.tables["importance"] = _importances(self.tables["importance"])
        if "enrichment" in self.tables:
            self.tables["enrichment"] = self.tables["enrichment"].query("enriched")
        self.labels: Mapping[str, str] = (
            self.tables["modules"]["label"].to_dict() if "modules" in self.tables else {}
        )

    def files(self) -> dict[str, str | bytes]:
        """Return the cards, their figures and the page that lists them."""
        if not self.labels:
            return {}
        files: dict[str, str | bytes] = {f"{INDEX}.md": self._index()}
        for name in self.labels:
            files[f"{_page(name)}.md"] = self._card(name)
            if curves := self._curves(name):
                files[f"{_page(name)}.png"] = curves
        return files

    def leader(self) -> str:
        """Name the module that the prediction rests on most, with its direction, for the front page."""
        losses = self.tables.get("importance", pd.DataFrame(columns=["mean"]))["mean"]
        if not (losses := losses[losses.index.isin(list(self.labels)) & (losses > 0)]).size:
            return ""
        name = str(losses.idxmax())
        return sentences(
            f"The leading module is {escape(self._title(name))}.",
            self._direction(name),
            "Its name leads to its card.",
        )

    def linked(self, body: str) -> str:
        """Turn every module's name in a page's HTML into a link to its card, unless it is in code or a link."""
        names = sorted(self.labels, key=len, reverse=True)
        mention = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, names))})(?![\w%]|[.,]\d)")
        if not names or not mention.search(html.unescape(body)):
            return body
        article = parsed(body)
        for text in filter(mention.search, article.xpath(_LINKABLE)):
            before, *pieces = mention.split(text)
            node = text.getparent()
            if text.is_tail:
                node.tail, parent = before, node.getparent()
                place = parent.index(node) + 1
            else:
                node.text, parent, place = before, node, 0
            for k, (name, after) in enumerate(batched(pieces, 2, strict=True)):
                link = builder.A(name, builder.CLASS("module"), href=f"{_page(name)}.html")
                link.tail = after
                parent.insert(place + k, link)
        return written(article)

    def _rows(self, table: str, name: str) -> pd.DataFrame:
        found = self.tables.get(table, pd.DataFrame())
        return found[found.index == name]

    def _title(self, name: str) -> str:
        return name if self.labels[name] == name else f"{name}: {self.labels[name]}"

    def _curves(self, name: str) -> bytes:
        files = self.chapters["markers"].files if "markers" in self.chapters else {}
        return files.get(f"module-curves/{module_slug(name)}.png", b"")

    def _index(self) -> str:
        table = self.tables["modules"][["label", "size"]]
        if "module-ratios" in self.tables:
            ratios = self.tables["module-ratios"]
            sides = (
                np.where(ratios["adjusted_ratio"] > 1, "earlier", "later") + f" {self.cohort.endpoint.event}"
            )
            sides = np.where(ratios["adjusted_q"] < self.fdr, sides, "unclear")
            table = table.join(
                ratios.assign(**{"more goes with": sides})[["more goes with", "adjusted_ratio"]]
            )
        if "importance" in self.tables:
            table = table.join(self.tables["importance"]["mean"].rename("importance"))
            table = table.sort_values("importance", ascending=False, kind="stable")
        return myst.blocks(
            "# The modules' cards",
            "A [module](term:module) is a group of genes, or of other features, that rise and fall together. Each name "
            "leads to its card. *Importance* is the concordance that the model loses without the module.",
            table_block(table_html(table.reset_index())),
        )

    def _card(self, name: str) -> str:
        genes = self._rows("module-genes", name)
        # Sphinx puts a heading into its search results as HTML.
        heading = escape(re.sub(r"[<>&]", " ", self._title(name)))
        summary = f"**Direction.** {self._direction(name) or _absent('markers')}"
        curves = myst.figure(
            f"/{_page(name)}.png",
            "The survival curves of the patients below and above this module's median.",
            "The patients below and above the median of its eigengene. The curves are not adjusted for the covariates.",
        )
        return myst.blocks(
            "---\norphan: true\n---",
            f"# {heading}",
            myst.directive("admonition", "In this run", summary, class_="answer"),
            "## Genes",
            myst.directive("div", "computed", self._members(name, genes)),
            table_block(table_html(genes[["gene", "loading"]].reset_index(drop=True))) if len(genes) else "",
            download_line("modules/module-genes.csv", "Every module's genes") if len(genes) else "",
            "## Outcome",
            myst.directive("div", "computed", self._ratios(name)),
            curves if self._curves(name) else "",
            "## Importance",
            myst.directive("div", "computed", self._importance(name)),
            "## Enriched terms",
            self._terms(name),
            "## In other cohorts",
            myst.directive("div", "computed", self._replication(name)),
            f"[All the modules](/{INDEX}.md)",
        )

    def _members(self, name: str, genes: pd.DataFrame) -> str:
        if genes.empty or genes["loading"].isna().all():
            known = f"It has {count(len(genes), 'member')}." if len(genes) else "Its members are not known."
            return f"This module came as an eigengene, without loadings. {known}"
        falling = (genes["loading"] < 0).sum()
        return (
            f"Its [eigengene](term:eigengene) weighs {count(len(genes), 'member')} by these loadings, and keeps "
            f"{self.tables['modules'].at[name, 'explained']:.0%} of their variance. "
            + (
                f"Those with a negative loading ({falling}) fall as it rises."
                if falling
                else "All rise with it."
            )
        )

    def _direction(self, name: str) -> str:
        for row in self._rows("module-ratios", name).itertuples():
            if pd.isna(row.adjusted_ratio):
                return "Its direction could not be estimated."
            side = direction(row.adjusted_ratio, self.cohort.endpoint)
            ratio = (
                f"adjusted hazard ratio {estimate(row.adjusted_ratio, row.adjusted_low, row.adjusted_high)}"
            )
            if row.adjusted_q < self.fdr:
                return f"More of it goes with {side}: {ratio}."
            return f"Its direction is not clear. More of it leans towards {side}, which could be chance: {ratio}."
        return ""

    def _ratios(self, name: str) -> str:
        for row in self._rows("module-ratios", name).itertuples():
            if pd.isna(row.ratio) or pd.isna(row.adjusted_ratio):
                return "Too few patients or events differ in it for a hazard ratio."
            return (
                f"Per standard deviation, its [hazard ratio](term:hazard-ratio) is "
                f"{estimate(row.ratio, row.low, row.high)} alone (q = {row.q:.2g}), and "
                f"{estimate(row.adjusted_ratio, row.adjusted_low, row.adjusted_high)} "
                f"adjusted for the covariates (q = {row.adjusted_q:.2g}). [Markers and signatures](markers.ipynb)"
            )
        return _absent("markers")

    def _importance(self, name: str) -> str:
        for row in self._rows("importance", name).itertuples():
            return (
                f"Without it the model loses a concordance of {interval(row.mean, row.low, row.high, 4)}, which is "
                f"{'' if row.clear else 'not '}clearly above zero. That ranks {row.rank} of the "
                f"{len(self.tables['importance'])} modules. [Importance](importance.ipynb)"
            )
        return _absent("importance")

    def _terms(self, name: str) -> str:
        if "enrichment" not in self.chapters:
            return myst.directive("div", "computed", _absent("enrichment"))
        terms = self._rows("enrichment", name)
        if terms.empty:
            none = "No gene set is enriched in it, or no library knows its members. [Enrichment](enrichment.ipynb)"
            return myst.directive("div", "computed", none)
        shown = f", of which these are the {_MOST_TERMS} strongest" if len(terms) > _MOST_TERMS else ""
        finding = f"It is enriched for {count(len(terms), 'gene set')}{shown}. [Enrichment](enrichment.ipynb)"
        table = terms[["term", "library", "q", "genes"]].head(_MOST_TERMS).reset_index(drop=True)
        return myst.blocks(myst.directive("div", "computed", finding), table_block(table_html(table)))

    def _replication(self, name: str) -> str:
        if "replication" not in self.chapters:
            return _absent("replication")
        for row in self._rows("module-replication", name).itertuples():
            if not row.cohorts:
                break
            sides = {
                "kept": "Its direction is kept there",
                "reversed": "Its direction is reversed there",
                "unclear": "Its direction is not clear both here and there",
            }
            return (
                f"It could be measured in {count(row.cohorts, 'other cohort')}, and its genes move together in "
                f"{row.holds_in}. {sides[row.direction]}: the mean rank of its genes has an adjusted hazard ratio of "
                f"{estimate(row.ratio_here, row.low_here, row.high_here)} here, and a pooled one of "
                f"{estimate(row.ratio, row.low, row.high)} there. [Replication](replication.ipynb)"
            )
        return "Too few of its members are measured in any other cohort to check it. [Replication](replication.ipynb)"


def _page(name: str) -> str:
    return f"module/{module_slug(name)}"


def _absent(chapter: str) -> str:
    return f"Not known: this build has no `{chapter}` chapter, or an edited one."


def _importances(table: pd.DataFrame) -> pd.DataFrame:
    modules = table.query("kind == 'module'").dropna(subset="mean")
    names = [module_name(*pair) for pair in zip(modules["source"], modules.index.astype(str), strict=True)]
    return modules.set_axis(pd.Index(names, name="module")).assign(rank=range(1, len(modules) + 1))

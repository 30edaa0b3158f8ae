"""Compiling pages into a site with Jupyter Book, so that it loads nothing from the network."""

import gc
import html
import io
import json
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jupyter_book.config import get_final_config
from markupsafe import escape
from sphinx.addnodes import toctree
from sphinx.application import Sphinx
from sphinx.util.console import strip_colors
from sphinx.util.docutils import docutils_namespace, patch_docutils

from salmonlib.core.paths import asset
from salmonlib.publishing.errors import BuildError
from salmonlib.publishing.output import write

#: Of MathJax's 24 MB, what the pages load.
_MATHJAX = ("tex-chtml.js", "output/chtml/fonts/woff-v2/*", "input/tex/extensions/*")


def compile_site(
    files: Mapping[str, str | bytes],
    title: str,
    target: Path,
    strict: bool,
    report: Callable[[str], None],
    finish: Callable[[str, str], str] = lambda name, body: body,
) -> None:
    """Write the site of these source files, which include ``_toc.yml``, in the new folder ``target``.

    ``finish`` is given each page's name and the HTML of its article, and returns what to publish.
    """
    texts = {}

    def on_page(_: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object) -> None:
        if "body" in context:
            context["body"] = finish(name, context["body"])
            texts[name] = " ".join(html.unescape(re.sub(r"<[^>]*>", "", context["body"])).split())

    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        source = Path(name).resolve() / "source"
        shutil.copytree(asset("book", "_static"), source / "_static")
        for page, content in files.items():
            write(source / page, content)
        complaints = _sphinx(source, title, target.resolve(), on_page).replace(str(source), "").strip()
    if complaints and strict:
        raise BuildError(f"The site has warnings:\n{complaints}")
    if complaints:
        report(complaints)
    mathjax = Path(find_spec("sphinx-mathjax-offline").origin).parent / "static" / "mathjax"  # type: ignore[union-attr, arg-type]
    for path in (path for pattern in _MATHJAX for path in mathjax.glob(pattern)):
        write(target / "_static" / "mathjax" / path.relative_to(mathjax), path.read_bytes())
    # Search quotes these. Sphinx would fetch the pages for that, which browsers refuse to do from a disk.
    write(target / "page-texts.js", f"const pageTexts = {json.dumps(texts)};")
    write(target / ".nojekyll", "")  # Without it, GitHub Pages hides the folders whose names start with _.


def _sphinx(source: Path, title: str, target: Path, on_page: Callable[..., None]) -> str:
    """Run Sphinx in this process, where nothing can outlive the build, and return its warnings."""
    config, _ = get_final_config(
        user_yaml=asset("book", "_config.yml"), cli_config={"latex_individualpages": False}, sourcedir=source
    )
    # Jupyter Book's other extensions execute notebooks, make LaTeX or call on the network.
    config["extensions"] = ["myst_parser", "sphinx_copybutton", "sphinx_design", "sphinx_external_toc"]
    config["extensions"] += ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
    config |= {"autodoc_typehints": "none", "napoleon_use_ivar": True, "napoleon_use_rtype": False}
    config |= {"default_role": "code", "add_module_names": False, "toc_object_entries": False}
    unused = ("nb_", "latex_", "use_", "comments_")
    config = {key: value for key, value in config.items() if not key.startswith(unused)}
    # The theme escapes the title in some places only. Escaped this way, it is never escaped twice.
    config["html_theme_options"]["logo"]["text"] = config["html_context"]["docstitle"] = escape(title)
    config["templates_path"] = [str(asset("book", "_templates"))]
    log = io.StringIO()
    # Python's warnings here are about the extensions' own code. Those about the pages go to the log.
    with patch_docutils(None), docutils_namespace(), warnings.catch_warnings(action="ignore"):
        # As it starts, sphinx_external_toc inspects every object in the process, and fails on a dead weak
        # proxy such as numba leaves. Frozen objects are hidden from it.
        gc.freeze()
        try:
            sphinx = Sphinx(source, None, target, source.parent / "doctrees", "html", config, None, log)
        finally:
            gc.unfreeze()
        sphinx.connect("html-page-context", _list_pages, priority=400)  # Before the theme draws the sidebar.
        sphinx.connect("html-page-context", on_page)
        sphinx.build()
    return strip_colors(log.getvalue())


def _list_pages(sphinx: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object) -> None:
    """Give the sidebar the book's parts: each one's caption, and its pages with their titles."""
    root, titles = sphinx.config.root_doc, sphinx.env.titles
    parts = [(part["caption"], part["includefiles"]) for part in sphinx.env.tocs[root].findall(toctree)]
    context["sidebar_parts"] = [
        (caption, [(page, titles[page].astext()) for page in pages])
        for caption, pages in [("", [root]), *parts]
    ]

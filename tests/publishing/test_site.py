import weakref

from salmonlib.publishing.site import compile_site


def test_a_site_compiles_whatever_other_libraries_left_in_the_process(tmp_path):
    dead = weakref.proxy(set())
    compile_site(
        {"_toc.yml": "root: index", "index.md": "# Found it"}, "Title", tmp_path / "html", True, print
    )
    assert "Found it" in (tmp_path / "html" / "index.html").read_text(encoding="utf-8")
    assert type(dead) is weakref.ProxyType

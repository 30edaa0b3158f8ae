import pandas as pd
from bs4 import BeautifulSoup

from salmonlib.analysis.html_tables import table_html
from salmonlib.publishing.tables import readable_html


def test_a_long_list_of_genes_stays_whole():
    genes = ";".join(f"G{k}" for k in range(5000))
    written = readable_html(table_html(pd.DataFrame({"genes": [genes], "size": [5000]})))
    assert [cell.text for cell in BeautifulSoup(written, "html.parser").select("td")] == [genes, "5000"]
    assert written.count("<wbr>") == 4999 and "</wbr>" not in written


def test_a_user_s_text_stays_text_and_what_surrounds_a_table_stays():
    table = pd.DataFrame({"größe <b>\x0b": ["a & <i>"], "low": [1], "high": [2]})
    written = readable_html(f"<style>td {{}}</style>before {table_html(table)} after<p>end</p>")
    page = BeautifulSoup(written, "html.parser")
    assert [cell.text for cell in page.select("th, td")] == ["größe <b>", "95% interval", "a & <i>", "1 to 2"]
    assert written.startswith("<style>td {}</style>before <div ")
    assert written.endswith("</div> after<p>end</p>")

// Tables: a long one can be sorted and filtered, and one that is too wide is tightened, or else stacked.
document.addEventListener("DOMContentLoaded", () => {
  const PHONE = 480;
  for (const box of document.querySelectorAll(".table-box, .pst-scrollable-table-container")) {
    const table = box.querySelector("table");
    if (table.tHead?.rows.length !== 1 || !table.tBodies.length) continue;
    const headings = [...table.tHead.rows[0].cells];
    const rows = [...table.tBodies[0].rows];
    stackWhenWide(box, headings, rows);
    if (box.classList.contains("long")) {
      addFilter(box, rows);
      headings.forEach((heading, column) => addSorting(heading, column, rows));
    }
  }

  function stackWhenWide(box, headings, rows) {
    for (const row of rows) {
      [...row.cells].forEach((cell, column) => (cell.dataset.heading = headings[column]?.textContent ?? ""));
    }
    // On a phone, long text would fit only as a column of single words.
    const wordy = headings.length > 2 && rows.some((row) => row.textContent.trim().length > 130);
    let width;
    new ResizeObserver(() => {
      if (box.offsetWidth === width) return;
      width = box.offsetWidth;
      requestAnimationFrame(() => {
        const overflows = () => box.scrollWidth > box.clientWidth + 1;
        box.classList.remove("tight", "stacked");
        box.classList.toggle("tight", width >= PHONE && overflows());
        box.classList.toggle("stacked", overflows() || (wordy && width < PHONE));
      });
    }).observe(box);
  }

  function addFilter(box, rows) {
    const field = Object.assign(document.createElement("input"), {
      type: "search",
      className: "table-filter",
      placeholder: "Filter the rows",
      ariaLabel: "Filter the rows",
    });
    const count = Object.assign(document.createElement("span"), { className: "table-count", role: "status" });
    const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join("\t").toLowerCase());
    const filter = () => {
      const wanted = field.value.trim().toLowerCase();
      rows.forEach((row, k) => (row.hidden = !texts[k].includes(wanted)));
      count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
    };
    field.addEventListener("input", filter);
    filter();
    box.before(field, count);
  }

  function addSorting(heading, column, rows) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of heading.parentNode.cells) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[column].textContent;
      // Empty cells go last either way.
      const order = (a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b));
      rows[0].parentNode.append(...rows.toSorted(order));
    });
  }

  // An interval sorts by its lower end, and "mrna 9" comes before "mrna 10".
  function compare(a, b) {
    const [x, y] = [a, b].map((text) => Number(text.split(" to ")[0].replaceAll(",", "")));
    return isNaN(x) || isNaN(y) ? a.localeCompare(b, "en", { numeric: true }) : x - y;
  }
});

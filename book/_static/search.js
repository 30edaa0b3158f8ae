// Under each result of a search, quote the text around the words that were sought.
document.addEventListener("DOMContentLoaded", () => {
  const results = document.querySelector("#search-results");
  const query = new URLSearchParams(location.search).get("q")?.trim().toLowerCase();
  if (!results || !query) return;

  function quote() {
    for (const item of results.querySelectorAll("ul.search > li:not(:has(.context))")) {
      const text = pageTexts[item.querySelector("a").getAttribute("href").split(".html")[0]] ?? "";
      const places = [query, ...query.split(/\s+/)].map((words) => text.toLowerCase().indexOf(words));
      const start = Math.max(0, (places.find((place) => place >= 0) ?? 0) - 80);
      const context = Object.assign(document.createElement("p"), { className: "context" });
      context.textContent = `${start ? "…" : ""}${text.slice(start, start + 220)}…`;
      item.append(context);
    }
  }

  const texts = Object.assign(document.createElement("script"), { src: "page-texts.js" });
  texts.addEventListener("load", () => {
    quote();
    new MutationObserver(quote).observe(results, { childList: true, subtree: true });
  });
  document.head.append(texts);
});

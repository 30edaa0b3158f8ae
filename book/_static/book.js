// What the theme leaves undone for people who use a keyboard or a screen reader.
document.addEventListener("DOMContentLoaded", () => {
  // Wide code and formulas scroll sideways, so the keyboard must be able to reach them.
  for (const block of document.querySelectorAll("div.math, .bd-article pre")) block.tabIndex = 0;
  // A button's spoken name must hold the text that it shows.
  document.querySelector(".search-button-field")?.removeAttribute("aria-label");
});

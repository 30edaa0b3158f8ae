// A formula that is wider than the page scrolls, so the keyboard must be able to reach it.
document.addEventListener("DOMContentLoaded", () => {
  for (const block of document.querySelectorAll("div.math, .bd-article pre")) block.tabIndex = 0;
});

// Paper cannot be clicked, scrolled or darkened. This readies the page for it, and then undoes that.
(() => {
  const root = document.documentElement;
  let opened = [];
  let theme = null;

  // book.css shrinks a table's type until this width, in ems, fits the sheet.
  function measure(table) {
    const width = table.style.width;
    table.style.setProperty("width", "min-content", "important");
    const size = parseFloat(getComputedStyle(table).fontSize);
    const narrowest = Math.max(table.offsetWidth, table.scrollWidth);
    table.style.setProperty("--ems", narrowest / size);
    table.style.width = width;
  }

  function prepare() {
    if (theme !== null) return;
    theme = root.dataset.theme ?? "light";
    root.dataset.theme = "light";
    opened = [...document.querySelectorAll("article details:not([open])")].filter(
      (fold) => fold.matches(".more") || fold.querySelector("table, img"),
    );
    opened.forEach((fold) => (fold.open = true));
    document.querySelectorAll("article table").forEach(measure);
  }

  function restore() {
    if (theme === null) return;
    opened.forEach((fold) => (fold.open = false));
    root.dataset.theme = theme;
    theme = null;
  }

  addEventListener("beforeprint", prepare);
  addEventListener("afterprint", restore);
  matchMedia("print").addEventListener("change", (print) => (print.matches ? prepare() : restore()));
})();

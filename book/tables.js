// Fits tables to the page. Paper cannot be clicked or darkened, so it also readies the page for print.
(() => {
  const root = document.documentElement;
  let opened = [];
  let theme = null;

  // book.css shrinks a table's type until this width, in ems, fits.
  function measure(table) {
    const width = table.style.width;
    table.style.setProperty("width", "min-content", "important");
    const size = parseFloat(getComputedStyle(table).fontSize);
    const narrowest = Math.max(table.offsetWidth, table.scrollWidth);
    if (narrowest) table.style.setProperty("--ems", narrowest / size);
    table.style.width = width;
  }

  function measureAll() {
    document.querySelectorAll("article table").forEach(measure);
  }

  function prepare() {
    if (theme !== null) return;
    theme = root.dataset.theme ?? "light";
    root.dataset.theme = "light";
    opened = [...document.querySelectorAll("article details:not([open])")].filter(
      (fold) => fold.matches(".more") || fold.querySelector("table, img"),
    );
    opened.forEach((fold) => (fold.open = true));
    measureAll();
  }

  function restore() {
    if (theme === null) return;
    opened.forEach((fold) => (fold.open = false));
    root.dataset.theme = theme;
    theme = null;
  }

  addEventListener("load", measureAll);
  addEventListener("resize", measureAll);
  addEventListener("toggle", measureAll, true);
  addEventListener("beforeprint", prepare);
  addEventListener("afterprint", restore);
  matchMedia("print").addEventListener("change", (print) => (print.matches ? prepare() : restore()));
})();

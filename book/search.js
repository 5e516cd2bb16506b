// Sphinx lists bare titles. This names each result's section or term, and quotes the words found.
// PLACES, which the build puts above, has [title, text] for each "page.html#anchor".
(() => {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const stems = query.toLowerCase().split(/\s+/).filter(Boolean).map((w) => new Stemmer().stemWord(w));
  // A stem may end in a letter that its word lacks, as "studi" does.
  const starts = stems.map((stem) => (stem.length > 4 ? stem.slice(0, -1) : stem));
  const found = (text) => starts.map((s) => text.toLowerCase().indexOf(s)).filter((at) => at >= 0);
  const listed = new Set();

  function describe(item) {
    const link = item.querySelector("a");
    const address = decodeURIComponent(link.getAttribute("href"));
    const onPage = Object.keys(PLACES).filter((key) => key.startsWith(`${address}#`));
    const best = onPage.sort((a, b) => found(PLACES[b][1]).length - found(PLACES[a][1]).length)[0];
    const key = address in PLACES ? address : best;
    if (!key) return;
    if (listed.has(key)) return item.remove();
    listed.add(key);
    const [title, text] = PLACES[key];
    const from = text.lastIndexOf(" ", Math.max(0, (found(text)[0] ?? 0) - 70)) + 1;
    const start = from > 40 ? from : 0;
    const excerpt = document.createElement("p");
    excerpt.className = "context";
    excerpt.textContent = `${start ? "… " : ""}${text.slice(start, start + 240)}${text.length > start + 240 ? " …" : ""}`;
    Object.assign(link, { href: key, textContent: title });
    item.replaceChildren(link, excerpt);
  }

  new MutationObserver((changes) =>
    changes.flatMap((change) => [...change.addedNodes]).filter((node) => node.tagName === "LI").forEach(describe),
  ).observe(document.body, { childList: true, subtree: true });
})();

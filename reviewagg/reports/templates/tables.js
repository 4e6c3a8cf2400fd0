"use strict";
// Search, filters, sorting and paging. Rows are kept as the page's own escaped markup, and only
// those in view become elements: a large venue's would take seconds to build.
const ENTITIES = { amp: "&", lt: "<", gt: ">", nbsp: " ", "#34": '"', "#39": "'" };
const plain = (markup) => markup.replace(/<[^>]*>/g, "").replace(/&(#?\w+);/g, (_, e) => ENTITIES[e]);
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const attribute = (markup, name) => markup.match(new RegExp(`^[^>]* ${name}="([^"]*)"`))?.[1];
const collator = new Intl.Collator(undefined, { numeric: true });

for (const section of document.querySelectorAll("section:has(table)")) {
  const body = section.querySelector("tbody");
  const search = section.querySelector("input[type=search]");
  const filters = [...section.querySelectorAll("select")];
  const more = section.querySelector(".more");
  const markup = body.innerHTML + (section.querySelector("noscript")?.textContent ?? "");
  const rows = (markup.match(/<tr[^]*?<\/tr>/g) ?? []).map((html) => ({ html }));
  let limit = body.rows.length;

  const show = (most = limit) => {
    const words = folded(search?.value ?? "").split(/\s+/).filter(Boolean);
    const keys = filters.map((filter) => filter.value).filter(Boolean);
    const found = rows.filter((row) =>
      keys.every((key) => (row.keys ??= attribute(row.html, "data-keys").split(" ")).includes(key))
      && words.every((word) => (row.text ??= folded(plain(row.html))).includes(word)));
    body.innerHTML = found.slice(0, most).map((row) => row.html).join("");
    if (more) more.hidden = found.length <= most;
    const counts = [found, rows].map((some) => some.length.toLocaleString("en"));
    section.querySelector("output")?.replaceChildren(counts.join(" of "));
  };

  const sort = (header) => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    const isNumber = header.classList.contains("number");
    const compare = (a, b) => (isNumber && parseFloat(a) - parseFloat(b)) || collator.compare(a, b);
    for (const row of rows) {
      const cell = row.html.split(/(?=<td)/)[header.cellIndex + 1];
      row.order = attribute(cell, "data-sort") ?? plain(cell).trim();
    }
    // Empty cells go last in either direction.
    rows.sort(({ order: a }, { order: b }) => (a === "") - (b === "") || direction * compare(a, b));
    show();
  };

  for (const control of [search, ...filters]) control?.addEventListener("input", () => show());
  more?.addEventListener("click", () => { limit += Math.max(limit, 50); show(); });
  for (const header of section.querySelectorAll("th:has(button)")) {
    header.addEventListener("click", () => sort(header));
  }
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show());
  // Going back to the page restores what was typed.
  addEventListener("pageshow", () => [search, ...filters].some((c) => c?.value) && show());
}

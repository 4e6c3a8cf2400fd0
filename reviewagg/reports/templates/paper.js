"use strict";
const sources = document.getElementById("sources");

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-cites]");
  if (!link) return;
  document.querySelector("a[data-cites][aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  const keys = link.dataset.cites.split(" ");
  for (const piece of document.querySelectorAll("[data-of]")) {
    const isEvidence = piece.dataset.of.split(" ").some((key) => keys.includes(key));
    piece.classList.toggle("lit", isEvidence);
    if (isEvidence) piece.closest("details")?.setAttribute("open", "");
  }
  // Side by side, only the reviews move. In one column the link jumps, and Back returns.
  if (getComputedStyle(sources).position === "sticky") {
    event.preventDefault();
    const top = (element) => element.getBoundingClientRect().top;
    const place = Math.max(top(sources), 0) + (innerHeight - Math.max(top(sources), 0)) / 4;
    sources.scrollBy(0, top(document.getElementById(keys[0])) - place);
  }
});

const copy = document.getElementById("copy");
copy?.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(copy.dataset.text);
  } catch {
    // Without permission, or served over plain HTTP.
    document.addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", copy.dataset.text);
      event.preventDefault();
    }, { once: true });
    if (!document.execCommand("copy")) return;
  }
  copy.textContent = "Copied";
  setTimeout(() => { copy.textContent = "Copy draft"; }, 2000);
});

addEventListener("beforeprint", () => document.querySelector("#replies")?.setAttribute("open", ""));

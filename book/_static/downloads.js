// Saving notebooks, and searching, also when the site is opened from the disk.
// There a browser ignores a link's `download` attribute and refuses `fetch`, but loads scripts.
"use strict";

// Called by the script that book/_ext/downloads.py writes beside each notebook.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href*="_sources/"][href$=".ipynb"]');
  if (!link) return;
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: link.href.replace(/ipynb$/, "js") }));
});

// The excerpt under a search result is fetched from its page.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

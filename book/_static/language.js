// One of the scripts' own sentences in the site's language, with its named slots filled.
const message = (template, slots = {}) =>
  (MESSAGES[template] ?? template).replace(/\{(\w+)\}/g, (slot, name) => slots[name] ?? slot);

const withoutAccents = text => text.normalize("NFD").replace(/\p{Mark}/gu, "");

// The button that copies code has no Portuguese of its own.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof messages === "undefined") return;
  Object.assign(messages.en, {
    copy: message("Copy"),
    copy_to_clipboard: message("Copy to clipboard"),
    copy_success: message("Copied!"),
    copy_failure: message("Failed to copy"),
  });
});

// Nor have these parts of the theme and of the folded cells.
document.addEventListener("DOMContentLoaded", () => {
  const hints = {
    ".primary-toggle": message("Toggle primary sidebar"),
    ".secondary-toggle": message("Toggle secondary sidebar"),
    "details.hide > summary": message("Toggle hidden content"),
    "nav[aria-label=Main]": message("Main"),
    "nav[aria-label=Page]": message("Page"),
  };
  for (const [selector, hint] of Object.entries(hints))
    for (const element of document.querySelectorAll(selector))
      for (const name of ["title", "aria-label", "data-bs-original-title"])
        if (element.hasAttribute(name)) element.setAttribute(name, hint);
});

// The search treats a typed word as language.py treats the words of the pages. This runs before the search starts.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Stemmer === "undefined") return;
  const stemmer = new Stemmer();
  const stemWord = word =>
    withoutAccents(stemmer.stemWord(withoutAccents(word).replace(/cao$/, "ção").replace(/coes$/, "ções")));
  Stemmer = function () { this.stemWord = stemWord; };
});

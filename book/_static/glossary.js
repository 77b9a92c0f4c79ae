// The glossary's filter, and its terms as the first results of a search. Accents, case and hyphens do not matter.
(() => {
  const plain = text => withoutAccents(text).replace(/['’]/g, "").toLowerCase()
    .replace(/[^\p{Letter}\p{Number}+]+/gu, " ").trim();

  // "AID, CHAID" and "true positive rate (TPR)" are also found by each of their parts.
  function closeness(term, query) {
    const names = term.names.map(plain), parts = term.names.flatMap(name => name.split(/[(),;]/)).map(plain);
    if (names.includes(query)) return 3;
    if (parts.includes(query)) return 2;
    return query.length > 3 && names.some(name => ` ${name} `.includes(` ${query} `)) ? 1 : 0;
  }

  // A result as Sphinx lists it, which takes the title and the description as HTML.
  const escaped = text => Object.assign(document.createElement("p"), {textContent: text}).innerHTML;
  const resultOf = term =>
    [term.page, escaped(term.title), "#" + term.anchor, escaped(`${term.names.join(" / ")}: ${term.meaning}`), 100, ""];

  function putTermsFirst() {
    const search = Search._performSearch;
    Search._performSearch = (typed, ...rest) => {
      const query = plain(typed), found = GLOSSARY.filter(term => query && closeness(term, query));
      found.sort((a, b) => closeness(b, query) - closeness(a, query));
      return [...search(typed, ...rest), ...found.map(resultOf).reverse()];  // Sphinx shows the last one first
    };
  }

  function filterRows(input) {
    const rows = [...document.querySelector("article table").tBodies[0].rows].map(row => [row, plain(row.textContent)]);
    const none = document.getElementById("glossary-none");
    input.addEventListener("input", () => {
      const words = plain(input.value).split(" ");
      for (const [row, text] of rows) row.hidden = !words.every(word => text.includes(word));
      none.hidden = rows.some(([row]) => !row.hidden);
    });
  }

  const input = document.getElementById("glossary-filter");
  input ? filterRows(input) : putTermsFirst();
})();

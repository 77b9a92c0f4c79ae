// Makes results fit a narrow screen, so that no part of one is out of view to the side.
// A result is first set smaller. If that is not enough, its text wraps, and a table continues in a second block.
(() => {
  const SMALLEST = 0.76;
  const RESULTS = "article :is(table, .cell_output pre, div.math mjx-container)";
  const widths = new WeakMap();  // of each box, when its result was last fitted

  const boxOf = result => result.closest(".pst-scrollable-table-container, .output.text_html, div.math")
    ?? result.parentElement;

  function shrink(result, room) {
    result.style.zoom = "";
    const inner = result.querySelector(":scope > mjx-math") ?? result;
    const width = Math.max(inner.scrollWidth, inner.getBoundingClientRect().width);
    const zoom = width > room + 1 ? 0.98 * room / width : 1;
    if (zoom < 1 && zoom >= SMALLEST) result.style.zoom = zoom;
    return zoom >= SMALLEST;
  }

  // Each cell with the first and last columns that it covers.
  function cellsOf(table) {
    const freeFrom = [];
    return [...table.rows].flatMap((row, r) => {
      let column = 0;
      return [...row.cells].map(cell => {
        while (freeFrom[column] > r) column++;
        const first = column;
        for (; column < first + cell.colSpan; column++) freeFrom[column] = r + cell.rowSpan;
        return {cell, first, last: column - 1};
      });
    });
  }

  function copyWith(table, columns) {
    const copy = table.cloneNode(true);
    copy.classList.remove("continued");
    copy.classList.add("block");
    for (const {cell, first, last} of cellsOf(copy)) {
      const span = columns.filter(column => first <= column && column <= last).length;
      span ? cell.colSpan = span : cell.remove();
    }
    return copy;
  }

  // Every block repeats the columns that name the rows.
  function split(table, room) {
    const cells = cellsOf(table), count = Math.max(...cells.map(({last}) => last + 1));
    const names = table.tBodies[0]?.rows[0]?.querySelectorAll("th").length || 1;
    const widthOf = column => Math.max(0, ...cells.filter(({first, last}) => first === column && last === column)
      .map(({cell}) => cell.getBoundingClientRect().width));
    const all = [...Array(count).keys()], sizes = all.map(widthOf), blocks = [];
    for (const column of all.slice(names)) {
      const used = blocks.at(-1)?.reduce((sum, kept) => sum + sizes[kept], sizes[column]);
      used <= 1.1 * room ? blocks.at(-1).push(column) : blocks.push([...all.slice(0, names), column]);
    }
    const copies = blocks.map(columns => copyWith(table, columns));
    table.after(...copies);
    table.classList.add("continued");
    copies.forEach(copy => shrink(copy, room));
  }

  function fit(result) {
    const box = boxOf(result), room = box.clientWidth;
    if (!room || widths.get(result) === room) return;
    widths.set(result, room);
    while (result.nextElementSibling?.matches("table.block")) result.nextElementSibling.remove();
    result.classList.remove("wrapped", "continued");
    if (shrink(result, room)) return;
    result.classList.add("wrapped");
    if (result.matches("mjx-container")) result.style.zoom = SMALLEST;
    else if (!shrink(result, room) && result.matches("table:not(:has(input, select))")) split(result, room);
  }

  const results = () => [...document.querySelectorAll(RESULTS)].filter(result => !result.matches(".block, .block *"));
  const fitAll = () => results().forEach(fit);

  // A browser may break a line between a formula and the punctuation or the suffix after it.
  function keepPunctuation(formula) {
    const next = formula.nextSibling, mark = next?.nodeType === Node.TEXT_NODE && next.data.match(/^(-\p{Letter}+|[.,;:?)])+/u);
    if (!mark) return;
    next.deleteData(0, mark[0].length);
    formula.append(mark[0]);
    formula.style.whiteSpace = "nowrap";
  }

  // The page's size changes when the screen turns, an answer unfolds or an exercise gets new numbers.
  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    const article = document.querySelector("article");
    if (!article) return; // the search page has none
    article.querySelectorAll("span.math").forEach(keepPunctuation);
    fitAll();
    new ResizeObserver(() => requestAnimationFrame(fitAll)).observe(article);
    article.dataset.fitted = "yes";
  });
})();

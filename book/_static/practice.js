// The forms of the exercise pages, and the progress that this browser keeps.
"use strict";

(() => {
  const unsaved = {}; // where a browser refuses to store anything, progress lasts as long as the page

  function recall(name) {
    try {
      return JSON.parse(localStorage.getItem(`dmlib/${name}`)) ?? unsaved[name] ?? {};
    } catch {
      return unsaved[name] ?? {};
    }
  }

  function remember(name, changes) {
    unsaved[name] = { ...recall(name), ...changes };
    try {
      localStorage.setItem(`dmlib/${name}`, JSON.stringify(unsaved[name]));
    } catch {}
  }

  function showProgress() {
    for (const [lesson, names] of Object.entries(PRACTICE.lessons)) {
      const solved = names.filter((name) => recall(`${lesson}/${name}`).solved).length;
      const sentence = message("Solved: {solved} of {total} exercises by hand.", { solved, total: names.length });
      for (const line of document.querySelectorAll(`.progress-line[data-lesson="${lesson}"]`)) line.textContent = sentence;
      for (const link of document.querySelectorAll(".bd-sidenav li.toctree-l1 > a")) {
        if (solved && ownsExercises(link, lesson)) {
          link.dataset.solved = `${solved}/${names.length}`;
          link.title = sentence;
        }
      }
    }
  }

  function ownsExercises(link, lesson) {
    return new URL(link.parentElement.querySelector(":scope ul a")?.href ?? link.href).pathname.includes(`${lesson}_exercises`);
  }

  function replace(element, html) {
    window.MathJax?.typesetClear?.([element]);
    element.innerHTML = html;
    // Until MathJax has loaded, there is nothing to call: it then typesets the whole page.
    window.MathJax?.startup?.promise?.then(() => MathJax.typesetPromise([element]));
  }

  function activate(root) {
    const name = root.dataset.name;
    const exercise = JSON.parse(root.querySelector("script").textContent);
    const form = root.querySelector("form");
    const boxes = [...form.querySelectorAll(".box")];
    const inputs = boxes.map((box) => form.elements[box.querySelector("input").name]);
    const texts = () => inputs.map((input) => input.value);
    let place = (recall(name).place ?? 0) % exercise.variants.length;

    function showVerdict({ outcome = "", html = "", states = [] }) {
      replace(form.querySelector(".verdict"), html);
      form.querySelector(".verdict").dataset.outcome = outcome;
      form.querySelector(".done").textContent = recall(name).solved ? message("✔ Solved") : "";
      boxes.forEach((box, i) => (box.dataset.state = states[i] ?? ""));
    }

    function showVariant() {
      const variant = exercise.variants[place];
      replace(root.querySelector(".statement"), variant.statement);
      replace(root.querySelector(".solution > div"), variant.solution);
      root.querySelectorAll(".option").forEach((option, i) => replace(option, variant.options[i]));
      showVerdict({});
    }

    form.addEventListener("input", () => {
      remember(name, { place, texts: texts() });
      showVerdict({});
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const verdict = judge(exercise, exercise.variants[place], texts());
      if (verdict.outcome === "right") remember(name, { solved: true });
      showVerdict(verdict);
      showProgress();
    });
    form.querySelector(".another").addEventListener("click", () => {
      place = (place + 1) % exercise.variants.length;
      remember(name, { place, texts: [] });
      form.reset();
      root.querySelectorAll("details").forEach((details) => (details.open = false));
      showVariant();
      root.closest("section").scrollIntoView();
      root.querySelector(".statement").focus({ preventScroll: true });
    });

    root.querySelector(".statement").tabIndex = -1;
    form.querySelectorAll("button").forEach((button) => (button.disabled = false));
    inputs.forEach((input, i) => (input.value = recall(name).texts?.[i] ?? ""));
    showVariant();
  }

  document.querySelectorAll(".by-hand").forEach(activate);
  showProgress();
})();

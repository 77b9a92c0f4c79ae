// Reading answer boxes and judging them, by the rules of dmlib/exercises/boxes.py and verdicts.py.
// The patterns and the sentences come from Python, in PRACTICE.
"use strict";

const judge = (() => {
  const { patterns, problems, sentences, headlines, synonyms } = PRACTICE;
  const all = (name) => new RegExp(patterns[name], "g");
  const is = (name, text) => new RegExp(`^(?:${patterns[name]})$`, "i").test(text);
  const wordsOf = (text) => text.match(all("WORD")) ?? [];
  const fill = (template, slots) => template.replace(/\{(\w+)\}/g, (_, name) => slots[name]);
  const escaped = (text) => Object.assign(document.createElement("i"), { textContent: text }).innerHTML;
  const isList = (form) => ["ListOf", "SetOf", "UpToSign"].includes(form.form);
  const isLetter = (form) => form.form === "Label" && form.options === LETTER.options;
  const isLetters = (form) => form.form === "SetOf" && isLetter(form.item);
  const LETTER = { form: "Label", options: "ABCDEFGHIJKLMNOPQRSTUVWXYZ" };

  class FormError extends Error {}
  function refuse(problem, slots) {
    throw new FormError(fill(problems[problem], slots));
  }

  function folded(label) {
    const plain = label.normalize("NFC").toLowerCase().trim().replace(/\s+/g, " ");
    if (Object.hasOwn(synonyms, plain)) return synonyms[plain];
    return /^[-+]?\d{1,15}(\.0*)?$/.test(plain) ? String(Number(plain)) : plain;
  }

  function items(text, item) {
    const bare = text.replace(/^[{}()[\] ]+|[{}()[\] ]+$/g, "");
    if (isLetters(item)) {
      return wordsOf(text.replace(all("LETTERS_IN_BRACKETS"), (_, inside) => ` ${wordsOf(inside).join("")} `));
    }
    if (isList(item)) return text.split("|");
    if (item.form === "Number") return bare.split(all("BETWEEN_NUMBERS"));
    if (item.form === "Label" && !isLetter(item)) return bare.split(/[,;]/);
    const words = wordsOf(text);
    return isLetter(item) && words.length === 1 ? [...words[0]] : words;
  }

  function readNumber(text, isWhole) {
    if (!is("NUMBER", text)) refuse("number");
    const [numerator, denominator = 1] = text.replace("%", "").split("/").map(Number);
    const number = numerator / denominator / (text.endsWith("%") ? 100 : 1);
    if (!Number.isFinite(number)) refuse("number");
    if (isWhole && Math.abs(number - Math.round(number)) > 1e-9) refuse("whole");
    return isWhole ? Math.round(number) : number;
  }

  function read(form, typed) {
    const text = typed.trim().replaceAll("−", "-");
    if (form.form === "Number" || form.form === "Whole") return readNumber(text.replaceAll(",", "."), form.form === "Whole");
    if (form.form === "Partition") {
      const names = items(text, LETTER).map(folded);
      if (form.length && names.length !== form.length) refuse("length", { length: form.length, given: names.length });
      return names.map((name) => [...new Set(names)].indexOf(name));
    }
    if (form.form === "DictOf") {
      const pairs = [...text.matchAll(all("PAIR"))];
      const keys = new Set(pairs.map((pair) => folded(pair[1])));
      if (wordsOf(text.replace(all("PAIR"), "")).length || keys.size < pairs.length) refuse("pairs");
      return Object.fromEntries(pairs.map(([, key, value]) => [key, read(form.item, value)]));
    }
    if (isList(form)) return is("EMPTY", text) ? [] : items(text, form.item).map((item) => read(form.item, item));
    if (isLetter(form) && !/^[a-z]$/i.test(text)) refuse("letter");
    return text;
  }

  // Whether a value agrees with a target, within `slack` times the target's tolerances.
  function same(form, given, { value, tolerances }, slack = 1) {
    const inner = (item, target, place) => same(form.item, item, { value: target, tolerances: [tolerances[place]] }, slack);
    if (given === null) return false;
    if (form.form === "Number") return Math.abs(given - value) <= slack * tolerances[0];
    if (form.form === "Label") return folded(given) === folded(value);
    if (form.form === "DictOf") {
      const mine = new Map(Object.entries(given).map(([key, item]) => [folded(key), item]));
      const theirs = Object.entries(value);
      return mine.size === theirs.length && theirs.every(([key, item], i) => inner(mine.get(folded(key)) ?? null, item, i));
    }
    if (form.form === "SetOf") {
      const noneExtra = given.every((item) => value.some((target, i) => inner(item, target, i)));
      return given.length <= value.length && noneExtra && value.every((target, i) => given.some((item) => inner(item, target, i)));
    }
    if (isList(form)) return given.length === value.length && given.every((item, i) => inner(item, value[i], i));
    return String(given) === String(value);
  }

  // The values, with each vector's signs flipped if more of its entries then agree with the targets.
  function aligned(fields, values, targets) {
    const count = (list) => fields.filter((field, i) => same(field.form, list[i], targets[i])).length;
    for (const vector of new Set(fields.filter((field) => field.vector).map((field) => String(field.vector)))) {
      const flipped = values.map((v, i) => (v !== null && fields[i].vector && String(fields[i].vector) === vector ? -v : v));
      if (count(flipped) > count(values)) values = flipped;
    }
    return values;
  }

  function agreement(fields, values, targets) {
    return aligned(fields, values, targets).map((value, i) => same(fields[i].form, value, targets[i]));
  }

  // The common mistakes that explain some wrong fields. One that explains the whole answer lists no fields.
  function mistakesMade(fields, values, right, mistakes) {
    const candidates = [];
    for (const mistake of mistakes) {
      const agrees = agreement(fields, values, mistake.targets);
      if (agrees.every(Boolean)) return [{ mistake, own: [] }];
      candidates.push({ mistake, own: fields.filter((_, i) => agrees[i] && !right[i] && mistake.reveals[i]) });
    }
    const named = [];
    for (const { mistake, own } of candidates.sort((a, b) => b.own.length - a.own.length)) {
      const free = own.filter((field) => !named.some((earlier) => earlier.own.includes(field)));
      if (free.length) named.push({ mistake, own: free });
    }
    return named;
  }

  function advice(form, given, target) {
    const isShare = form.form === "Number" && 0 < target.value && target.value <= 1 && 1 < given;
    if (isShare && same(form, given / 100, target)) return sentences.percentage;
    return same(form, given, target, PRACTICE.close) ? sentences.close : "";
  }

  function verdict(outcome, html, states = [], share = 0) {
    const headline = headlines[share > 0 && outcome !== "right" ? "partial" : outcome];
    return { outcome, states, share, html: `<b>${headline}</b> ${html}`.trim() };
  }

  return function judge({ fields, partialCredit }, { accepted, mistakes }, texts) {
    let values = [];
    for (const [i, field] of fields.entries()) {
      try {
        values.push(texts[i].trim() ? read(field.form, texts[i]) : null);
      } catch (error) {
        if (!(error instanceof FormError)) throw error;
        const said = fields.length > 1 ? fill(problems.field, { label: field.label, problem: error.message }) : error.message;
        return verdict("malformed", escaped(said), fields.map((other) => (other === field ? "wrong" : "")));
      }
    }
    if (values.every((value) => value === null)) return verdict("blank", "");
    values = aligned(fields, values, accepted);
    const right = agreement(fields, values, accepted);
    const states = values.map((value, i) => (right[i] ? "right" : value === null ? "blank" : "wrong"));
    if (right.every(Boolean)) return verdict("right", "", states, 1);

    const about = (name, some) => (some.length ? [escaped(fill(sentences[name], { labels: some.map((f) => f.label).join("; ") }))] : []);
    const said = new Set(states).size > 1 ? ["right", "wrong", "blank"].flatMap((s) => about(s, fields.filter((_, i) => states[i] === s))) : [];
    const named = mistakesMade(fields, values, right, mistakes);
    said.push(...named.flatMap(({ mistake, own }) => [...about("mistake", own), mistake.message]));
    const tips = new Set(fields.flatMap((field, i) => (states[i] === "wrong" ? [advice(field.form, values[i], accepted[i])] : [])));
    if (tips.size === 1 && !named.length) said.push(...tips);
    const share = partialCredit ? fields.reduce((sum, field, i) => sum + right[i] * field.weight, 0) : 0;
    return verdict(named.length ? "mistake" : "wrong", said.join(" "), states, share);
  };
})();

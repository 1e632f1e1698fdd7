// The review page. Whatever comes from a schema enters the document as text nodes, through `el` and `fill`.

const DOWNLOADS = [
  ["xlsx", "review.xlsx", "Excel sheet", "To review further, or to pass on"],
  ["csv", "review.csv", "CSV sheet", "The same, as text"],
  ["markdown", "dictionary.md", "Markdown", "A data dictionary to read"],
  ["ddl", "schema.ddl", "Schema for a prompt", "CREATE TABLE with labels"],
  ["sql", "comments.sql", "SQL comments", "A script for your DBA"],
  ["views", "views.sql", "SQL views", "Labels as column names"],
  ["dbt", "nameguess.yml", "dbt YAML", "Descriptions of sources"],
  ["jsonl", "labels.jsonl", "JSON Lines", "For programs"],
  ["table", "labels.txt", "Plain text", "As in the terminal"],
];
const SOURCES = { glossary: "From your glossary or your answer", comment: "From what people wrote about it" };
const STOPPED = "nameguess review has stopped. Your earlier answers are saved: run it again to go on.";
const POLL_MS = 1000;

const $ = (id) => document.getElementById(id);
const fill = (node, ...children) => node.replaceChildren(...children.flat().filter(Boolean));
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function el(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  fill(node, ...children);
  return node;
}

// What this tab has done, oldest first: {question} for a skip, {question?, key} for an answer. It outlives a reload.
const steps = JSON.parse(sessionStorage.getItem(location.search) ?? "[]");
const skipped = () => steps.filter((step) => !step.key).map((step) => step.question.subject);
const remember = () => sessionStorage.setItem(location.search, JSON.stringify(steps.slice(-2000)));

let about, progress, question, view, shownRevision;
let isBusy = false;
let chosen = -1;

async function request(action, body = {}) {
  const options = { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${action}${location.search}`, options).catch(() => null);
  if (!response?.ok) throw new Error(response ? sentence(await response.text()) : STOPPED);
  return response;
}

const call = async (action, body) => (await request(action, body)).json();

function complain(message) {
  $("problem").hidden = !message;
  fill($("problem"), message);
}

// One change at a time, so that no key answers a question that has not been seen yet.
async function alone(work) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  try {
    await work();
    complain("");
  } catch (error) {
    complain(error.message);
  } finally {
    document.body.ariaBusy = isBusy = false;
    remember();
  }
}

function showProgress(now) {
  progress = now;
  const { sure, columns, labelled } = now;
  const percent = Math.floor((100 * sure) / (columns || 1));
  fill($("done"), el("b", "", `${percent}%`), ` ${number(sure)} of ${counted(columns, "column")} sure`);
  $("bar").value = sure / (columns || 1);
  $("working").hidden = !now.is_working;
  fill($("working"), labelled < columns
    ? `Labelling the other ${counted(columns - labelled, "column")}. You can answer meanwhile.`
    : "Going over the whole schema with what is known now.");
  if (now.problem) complain(sentence(now.problem));
  fill($("summary"), now.is_working ? "Working out the final labels…" : `${number(sure)} of ${counted(columns, "column")} are sure`);
  if (now.revised) showRevised(now.revised);
  fill($("kept"), el("code", "", about.file), ` holds ${counted(now.answers, "answer")}. `,
    sure < columns && "A doubtful label is not written to a database or to dbt.");
  $("go-on").hidden = sure === columns;
}

// Questions

function marked(name, subject) {
  const at = [...name.matchAll(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g)].find((piece) => piece[0].toLowerCase() === subject);
  if (!at) return name;
  return [name.slice(0, at.index), el("mark", "", at[0]), name.slice(at.index + at[0].length)];
}

function facts({ type, values, comment }) {
  return [type && el("span", "type", type), ...values.map((value) => el("span", "value", value)),
    comment && el("p", "comment", comment)];
}

function showQuestion(next) {
  if (next?.subject !== question?.subject) chosen = -1;
  question = next;
  $("question").hidden = !next;
  $("end").hidden = Boolean(next);
  $("undo").disabled = $("undo-last").hidden = !steps.length;
  if (!next) return showEnd();
  const isName = next.kind === "name";
  fill($("reach"), el("span", "kind", next.kind), `in ${counted(next.columns, "doubtful column")}`);
  fill($("skip").lastChild, isName ? "Skip" : "Skip, or it varies");
  fill($("asked"), "What does ", el("code", "", next.subject), isName ? " mean?" : " stand for?");
  fill($("guesses"), next.guesses.map((guess, i) => {
    const button = el("button", "guess", el("kbd", "", String(i + 1)), el("span", "", guess));
    return Object.assign(button, { tabIndex: -1, onclick: () => answer(guess) });
  }));
  fill($("examples").tBodies[0], next.examples.map((example) => el("tr", "",
    el("td", "", el("code", "", marked(example.column, isName ? "" : next.subject)), el("small", "", example.table)),
    el("td", "", example.label),
    el("td", "", facts(example)))));
  showChoice();
  $("label").focus({ preventScroll: true });
}

function showChoice() {
  const typed = $("label").value.trim();
  const current = typed ? question.guesses.indexOf(typed) : 0;
  [...$("guesses").children].forEach((button, i) => button.classList.toggle("current", i === current));
  fill($("accept"), typed ? "Save" : "Accept");
}

function showEnd() {
  const count = skipped().length;
  fill($("end-title"), progress.is_working ? "More questions may be on their way" : "No questions are left");
  fill($("end-text"), count ? `You skipped ${counted(count, "question")}.` : "The Columns view lets you correct any label.");
  $("unskip").hidden = !count;
  $("to-finish").focus();
}

function showEffect(title, { settled, relabelled, pending, labels }, note) {
  const row = (e) => el("li", e.is_sure ? "sure" : "doubtful", el("code", "", e.column), el("span", "", e.label),
    el("small", "", `${e.count > 1 ? number(e.count) : ""} ${e.is_sure ? "✓" : "?"}`));
  const others = labels.reduce((rest, e) => rest - e.count, relabelled + pending);
  const headline = settled ? `${settled > 0 ? "+" : "−"}${counted(Math.abs(settled), "sure column")}`
    : `${counted(relabelled, "column")} changed`;
  fill($("effect"), el("p", settled > 0 ? "gain" : "gain none", headline, pending && " so far"), el("h2", "", title), el("ul", "", labels.map(row)),
    others && el("p", "soft", `and ${counted(others, "more column")}`),
    el("p", "soft filed", note, el("code", "", about.file)));
  $("effect").animate({ opacity: [0.4, 1] }, 200);
}

// With `stay`, the question on the screen keeps its place unless it has been answered elsewhere.
async function loadQuestions(stay) {
  const before = steps.length;
  const found = await call("questions", { skip: skipped(), shown: stay?.subject ?? "" });
  if (steps.length !== before) return;
  const isKept = stay && (!found.is_answered || $("label").value);
  const next = isKept ? found.questions.find((q) => q.subject === stay.subject && !question) ?? stay : found.questions[0];
  const ahead = found.questions.filter((q) => q.subject !== next?.subject).slice(0, 6);
  shownRevision = found.progress.revision;
  showProgress(found.progress);
  showQuestion(next);
  $("ahead").hidden = !ahead.length;
  fill($("ahead").lastChild, ahead.map((q) =>
    el("li", "", el("code", "", q.subject), el("span", "", q.guesses[0]), el("small", "", number(q.columns)))));
}

const answer = (label) => label && alone(async () => {
  const asked = question, typed = $("label").value;
  $("label").value = "";
  const effect = await call("answer", { subject: asked.subject, label, table: "" }).catch((error) => {
    $("label").value = typed;
    throw error;
  });
  steps.push({ question: asked, key: effect.key });
  showProgress(effect.progress);
  showEffect([el("code", "", asked.subject), ` is ${label}`], effect, "Saved in ");
  await loadQuestions();
});

const skip = () => alone(async () => {
  steps.push({ question });
  $("label").value = "";
  await loadQuestions();
});

const undo = () => steps.length && alone(async () => {
  const step = steps.at(-1);
  const effect = step.key && await call("undo", { key: step.key }).catch((error) => {
    if (error.message.includes("already")) steps.pop();
    throw error;
  });
  steps.pop();
  if (effect) showEffect("Undone", effect, "Taken out of ");
  $("saved").hidden = true;
  $("label").value = "";
  await (view === "columns" ? loadColumns(true) : loadQuestions(step.question));
});

function browse(step) {
  const count = question.guesses.length + 1;
  chosen = ((chosen + 1 + step + count) % count) - 1;
  $("label").value = question.guesses[chosen] ?? "";
  $("label").focus();
  showChoice();
}

function onQuestionKey(event) {
  const { key } = event, isEmpty = !$("label").value;
  if (event.isComposing || event.keyCode === 229 || event.altKey) return; // an input method has the key
  let act;
  if (event.ctrlKey || event.metaKey) act = isEmpty && key === "z" && undo;
  else if (isEmpty && key === "ArrowLeft") act = undo;
  else if (!question) return;
  else if (key === "ArrowDown" || key === "ArrowUp") act = () => browse(key === "ArrowDown" ? 1 : -1);
  else if (key === "Escape") act = () => browse(-1 - chosen);
  else if (isEmpty && key === "ArrowRight") act = skip;
  else if (isEmpty && /^[1-5]$/.test(key) && question.guesses[key - 1]) act = () => answer(question.guesses[key - 1]);
  else if (key === "Enter" && !event.target.matches("a, button")) act = () => $("reply").requestSubmit();
  else if (/^\S$/.test(key)) $("label").focus();
  if (!act) return;
  event.preventDefault();
  if (!event.repeat) act();
}

// Columns

let listing = 0;
let rows = [];
const labelInputs = () => [...$("rows").querySelectorAll("input")];

function reason(column) {
  const steps = column.parts.map(({ letters, words, rule, confidence }) => el("span", confidence < 0.9 ? "part weak" : "part",
    letters && el("code", "", letters), letters && words && letters !== words && " → ", letters !== words && words,
    el("small", "", rule)));
  const whole = SOURCES[column.source] ?? (column.source.startsWith("model:") && `From ${column.source.slice(6)}`);
  return el("div", "reason", whole && el("span", "soft", whole), steps, !whole && !steps.length && el("span", "soft", "Guessed whole"),
    !column.is_sure && column.alternatives.length && el("p", "soft", `Or: ${column.alternatives.join(" · ")}`));
}

function columnRow(column) {
  const input = Object.assign(el("input", ""), { value: column.label, id: column.place, maxLength: 200, autocomplete: "off" });
  input.ariaLabel = `Label of ${column.column}`;
  input.defaultValue = column.label;
  input.onkeydown = (event) => onLabelKey(event, column);
  return el("div", `row ${column.is_sure ? "sure" : "doubtful"}`,
    el("div", "name", el("code", "", column.column), el("div", "", facts(column))),
    el("div", "edit", input, el("span", "confidence", `${Math.floor(column.confidence * 100 + 1e-6)}%`)),
    reason(column));
}

function moveTo(input, event) {
  event.preventDefault();
  input?.focus();
  input?.select();
}

function onLabelKey(event, column) {
  const input = event.target, inputs = labelInputs();
  if (event.isComposing || event.keyCode === 229) return;
  if (event.key === "Escape") input.value = column.label;
  if (event.key === "ArrowDown") moveTo(inputs[inputs.indexOf(input) + 1], event);
  if (event.key === "ArrowUp") moveTo(inputs[inputs.indexOf(input) - 1] ?? $("query"), event);
  if (event.key !== "Enter" || event.repeat) return;
  alone(async () => {
    const effect = await call("answer", { subject: column.column, label: input.value, table: event.shiftKey ? "" : column.table });
    input.defaultValue = input.value;
    steps.push({ key: effect.key });
    showProgress(effect.progress);
    $("saved").hidden = false;
    fill($("saved").firstChild, `Saved in ${about.file}: ${counted(effect.relabelled + effect.pending, "column")} changed.`);
    await loadColumns(true);
  });
}

// After the rows are drawn again, typing goes on where it was.
function refocus(old, place) {
  const same = $(old.id);
  (same ?? labelInputs()[place] ?? $("query")).focus();
  if (same && old.value !== old.defaultValue) same.value = old.value;
  same?.setSelectionRange(old.selectionStart, old.selectionEnd);
}

function heading({ table, table_label, fields }) {
  return el("h2", "", el("code", "", table || "Columns"), el("span", "", table_label),
    fields.length && el("small", "", `Read with the words of: ${fields.join(", ")}`));
}

// With `keep`, as many rows as are listed now, and `extra` more.
async function loadColumns(keep, extra = 0) {
  const mine = ++listing, table = Number($("tables").value || -1), wanted = (keep ? rows.length : 0) + extra;
  const search = { query: $("query").value, doubtful: $("doubtful").checked, table };
  const columns = extra ? [...rows] : [];
  let found;
  do {
    found = await call("columns", { ...search, start: columns.length });
    columns.push(...found.columns);
  } while (columns.length < Math.min(wanted, found.found));
  if (mine !== listing) return;
  const old = document.activeElement, place = labelInputs().indexOf(old);
  rows = columns;
  shownRevision = progress.revision;
  fill($("rows"), rows.flatMap((column, i) => [column.table !== rows[i - 1]?.table && heading(column), columnRow(column)]),
    !rows.length && el("p", "soft nothing", "No column matches."));
  if (place >= 0) refocus(old, place);
  fill($("found"), `${counted(found.found, "column")} in ${counted(table < 0 ? found.tables_found : 1, "table")}`);
  const hidden = found.tables_found - found.tables.length;
  fill($("tables"), new Option("All tables", -1),
    found.tables.map((t) => new Option(`${t.name || "Columns"} ${t.doubtful ? `· ${t.doubtful} doubtful` : "✓"}`, t.number)),
    hidden && Object.assign(new Option(`Search for the other ${number(hidden)}`), { disabled: true }));
  $("tables").value = table;
  $("more").hidden = rows.length >= found.found;
}

// Finish

function showRevised(labels) {
  const row = (e) => el("li", "", el("code", "", e.column), e.count > 1 && ` (${counted(e.count, "column")})`,
    `: ${e.label}`, el("span", "soft", e.label !== e.was && `, not ${e.was}`, !e.is_sure && ", now doubtful"));
  $("revised").hidden = !labels.length;
  fill($("revised"), el("p", "", "These were shown as sure, and have changed in the light of all your answers:"), el("ul", "", labels.map(row)));
}

async function download(button, format, name) {
  button.ariaBusy = true;
  try {
    const response = await request("download", { format, dialect: $("dialect").value });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(el("a", ""), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    complain("");
  } catch (error) {
    complain(error.message.includes("--dialect") ? "This file needs an SQL dialect: choose one above the downloads." : error.message);
  }
  button.ariaBusy = false;
}

function showAbout() {
  document.title = `${about.source || "Columns"} · nameguess review`;
  fill($("source"), about.source);
  fill($("purpose"), `To ${about.purpose}`);
  fill($("command"), about.command);
  fill($("advice"), "Run it in ", el("code", "", about.folder),
    about.command.includes(" apply DATABASE ") && ", with the database's URL for DATABASE",
    about.command.includes("***") && ", with your password for ***",
    ". What people wrote is never replaced.", about.command.endsWith("--write") && " Without --write, it shows the plan.");
  $("dialect").append(...about.dialects.map((name) => new Option(name)));
  fill($("downloads"), DOWNLOADS.map(([format, name, title, use]) => {
    const button = el("button", "", el("b", "", title), el("span", "soft", use), el("code", "", name));
    return Object.assign(button, { onclick: () => download(button, format, name) });
  }));
}

// The whole

const guarded = (work) => (...given) => work(...given).catch((error) => complain(error.message));

async function showView() {
  view = ["columns", "finish"].find((name) => location.hash === `#${name}`) ?? "questions";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    $(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  if (view === "questions") await loadQuestions();
  if (view === "columns") await ($("query").focus(), loadColumns());
  if (view === "finish") showProgress(await call("finish"));
}

// Takes in other tabs' answers, and the labels that have come in the background.
async function poll() {
  try {
    const before = steps.length, now = isBusy || document.hidden ? null : await call(view === "finish" ? "finish" : "progress");
    if (now && !isBusy && steps.length === before) {
      if ($("problem").textContent === STOPPED) complain("");
      showProgress(now);
      if (now.revision !== shownRevision && view === "questions") await loadQuestions(question);
      if (now.revision !== shownRevision && view === "columns") await loadColumns(true);
    }
  } catch (error) {
    complain(error.message);
  }
  setTimeout(poll, POLL_MS);
}

$("reply").onsubmit = (event) => {
  event.preventDefault();
  answer($("label").value.trim() || question.guesses[0]);
};
$("label").oninput = showChoice;
$("skip").onclick = skip;
$("undo").onclick = $("undo-last").onclick = $("undo-edit").onclick = undo;
$("unskip").onclick = () => alone(() => {
  steps.splice(0, steps.length, ...steps.filter((step) => step.key));
  return loadQuestions();
});
$("query").oninput = guarded(() => (($("tables").value = -1), loadColumns()));
$("query").onkeydown = (event) => {
  if (event.key === "ArrowDown" && !event.isComposing) moveTo(labelInputs()[0], event);
};
$("doubtful").onchange = $("tables").onchange = guarded(() => loadColumns());
$("more").onclick = guarded(() => loadColumns(true, 1));
$("copy").onclick = guarded(async () => {
  await navigator.clipboard.writeText(about.command);
  fill($("copy"), "Copied");
});
document.addEventListener("keydown", (event) => view === "questions" && onQuestionKey(event));
window.onhashchange = guarded(showView);

await guarded(async () => {
  about = await call("about");
  showAbout();
  showProgress(await call("progress"));
  await showView();
  setTimeout(poll, POLL_MS);
})();

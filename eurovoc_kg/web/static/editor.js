// The SPARQL page: CodeMirror in place of the text box, and results without leaving the page.
import * as cm from "./codemirror/codemirror.js";

const form = one("#editor");
const area = form.elements.query;
const vocabulary = ask("/query/terms").then((reply) => reply.json());
let running = null;

const THEME = cm.EditorView.theme({
  "&": { maxHeight: "40vh", fontSize: "0.88rem", border: "1px solid var(--edge)", borderRadius: "5px", background: "#fff" },
  "&.cm-focused": { outline: "2px solid var(--blue)" },
  ".cm-scroller": { fontFamily: "ui-monospace, monospace", lineHeight: "1.5", borderRadius: "5px" },
  ".cm-content, .cm-gutter": { minHeight: "9rem" },
  ".cm-gutters": { background: "var(--wash)", color: "var(--soft)", border: "none" },
  ".cm-lintRange-error": { backgroundColor: "#fbe9e9" },
  ".cm-tooltip": { borderRadius: "4px", background: "#fff" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--blue)" },
  ".tok-keyword": { color: "var(--blue)", fontWeight: "600" },
  ".tok-variableName.tok-local": { color: "#7a2e9c", whiteSpace: "pre" },
  ".tok-atom": { color: "var(--green)" },
  ".tok-string, .tok-meta": { color: "var(--amber)" },
  ".tok-comment": { color: "var(--soft)", fontStyle: "italic" },
});

// Inside a comment, a string or an IRI, nothing is completed.
function isInText({ state, pos }) {
  const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  return /[#"']|<\w+:\S*$/.test(before.replace(/<[^\s<>]*>|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g, ""));
}

async function completeTerms(context) {
  const typed = context.matchBefore(/[?$]?[\w:-]*/);
  if (isInText(context) || !(typed.text || context.explicit) || context.matchBefore(/@[\w-]*/)) return null;
  const { keywords, prefixes, offered, terms } = await vocabulary;
  const text = context.state.doc.toString();
  const known = { ...prefixes, ...Object.fromEntries([...text.matchAll(/PREFIX\s+([\w-]*):\s*<([^>]*)>/gi)].map((x) => x.slice(1))) };
  const [, prefix] = typed.text.match(/^([\w-]*):/) ?? [];
  const offer = (options) => ({ from: typed.from, options });
  if (/^[?$]/.test(typed.text)) {
    const others = `${text.slice(0, typed.from)} ${text.slice(typed.to)}`.match(/[?$]\w+/g);
    return offer([...new Set(others)].map((label) => ({ label, type: "variable" })));
  }
  if (context.matchBefore(/PREFIX\s+[\w:-]*/i)) return offer(offered.map((name) => ({ label: `${name}: <${prefixes[name]}>` })));
  if (prefix !== undefined) {
    const option = ([iri, info, uses]) => ({ label: `${prefix}:${iri.slice(known[prefix].length)}`, info: info || undefined, boost: Math.min(uses, 99) });
    return offer(terms.filter(([iri]) => iri.startsWith(known[prefix])).map(option));
  }
  // "a" and numbers are whole as they are.
  if (/^(a|[\d-]+)$/.test(typed.text) && !context.explicit) return null;
  const names = Object.keys(known).filter((name) => offered.includes(name) || !(name in prefixes));
  return offer([...names.map((name) => ({ label: `${name}:`, detail: known[name], type: "namespace", boost: 1 })), ...keywords.map((label) => ({ label }))]);
}

async function completeConcepts(context) {
  const typed = context.matchBefore(/\bev:\p{L}[\p{L}-]+/u);
  if (!typed || isInText(context)) return null;
  const found = await (await ask(`/query/concepts?${new URLSearchParams({ q: typed.text.slice(3) })}`)).json();
  return { from: typed.from, filter: false, options: found.map(({ label, term }) => ({ label, detail: term, apply: term })) };
}

function showWhetherEdited() {
  const isEdited = area.value.trim() !== one("#opened").dataset.unedited.trim();
  one("#opened h2").textContent = (!isEdited && form.elements.name.value) || "Your query";
  for (const button of all("#named button")) button.ariaCurrent = !isEdited && button.value === form.elements.name.value ? "true" : null;
}

function changed({ docChanged, state }) {
  if (!docChanged) return;
  area.value = state.doc.toString();
  showWhetherEdited();
  queueMicrotask(() => view.dispatch(cm.setDiagnostics(view.state, [])));
}

// In a shadow root, CodeMirror needs no <style> element, which the pages' policy forbids.
const host = Object.assign(document.createElement("div"), { id: "query" });
area.before(host);
area.hidden = true;
const view = new cm.EditorView({
  doc: area.value,
  parent: host.attachShadow({ mode: "open" }),
  extensions: [
    cm.keymap.of([
      { key: "Mod-Enter", run: () => (form.requestSubmit(), true) },
      // Enter begins a new line unless a completion was chosen. Tab takes the first one.
      { key: "Tab", run: (x) => cm.acceptCompletion(x) || (cm.moveCompletionSelection(true)(x) && cm.acceptCompletion(x)) },
      ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap,
    ]),
    cm.lineNumbers(), cm.lintGutter(), cm.highlightActiveLineGutter(), cm.history(), cm.EditorView.lineWrapping,
    cm.StreamLanguage.define(cm.sparql), cm.syntaxHighlighting(cm.classHighlighter),
    cm.bracketMatching(), cm.closeBrackets(), cm.indentOnInput(),
    cm.autocompletion({ override: [completeTerms, completeConcepts], icons: false, selectOnOpen: false, activateOnCompletion: ({ type }) => type === "namespace" }),
    cm.EditorView.contentAttributes.of({ "aria-label": "Query", tabindex: "0" }),
    cm.EditorView.updateListener.of(changed),
    THEME,
  ],
});

function markMistake() {
  const { line, column } = one("#outcome").dataset;
  if (!line || line > view.state.doc.lines) return;
  const { from: start, text } = view.state.doc.line(Number(line));
  // The server counts code points.
  const offset = [...text].slice(0, column - 1).join("").length;
  const [word] = text.slice(offset).match(/^(?:[^\s{}()[\],;]+|.?)/);
  const [from, message] = [start + offset, one("#outcome .problem").textContent];
  const marks = cm.setDiagnostics(view.state, [{ from, to: from + word.length, severity: "error", message }]);
  view.dispatch(marks, { selection: { anchor: from }, scrollIntoView: true });
}

function warn(textContent) {
  all("#outcome .problem").forEach((x) => x.remove());
  one("#outcome").prepend(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent }));
}

function show(page, isDownload) {
  const fresh = one("#outcome", page);
  if (!fresh || (isDownload && !fresh.dataset.line)) return warn(one(".problem", page)?.textContent ?? "The server failed.");
  const focused = document.activeElement.closest("#opened input")?.name;
  for (const id of ["#opened", "#outcome"]) one(id).replaceWith(one(id, page));
  all("#opened [list=concept-names]").forEach(completeConceptNames);
  (one("#opened [autofocus]") ?? all("#opened input").find((x) => x.name === focused))?.focus();
  const { address } = one("#opened").dataset;
  if (address !== location.pathname + location.search) history.replaceState(null, "", address);
  showWhetherEdited();
  markMistake();
  (one("#outcome .problem") ?? one("#count")).scrollIntoView({ block: "nearest" });
}

// The server ends a query when its request is aborted.
async function run(button) {
  running?.abort();
  const { signal } = (running = new AbortController());
  const body = new URLSearchParams(new FormData(form, button));
  [one("#stop").hidden, form.ariaBusy] = [false, "true"];
  try {
    const reply = await fetch("/query", { method: "POST", body, signal, headers: { Accept: "text/html" } });
    if (reply.ok && body.has("download")) {
      const href = URL.createObjectURL(await reply.blob());
      Object.assign(document.createElement("a"), { href, download: `result.${body.get("download")}` }).click();
      URL.revokeObjectURL(href);
    } else show(new DOMParser().parseFromString(await reply.text(), "text/html"), body.has("download"));
  } catch {
    if (signal === running.signal) warn(signal.aborted ? "The query was stopped." : "The server does not answer.");
  }
  if (signal === running.signal) [one("#stop").hidden, form.ariaBusy] = [true, null];
}

form.addEventListener("submit", (event) => {
  if (["open", "relabel"].includes(event.submitter?.name)) return;
  event.preventDefault();
  run(event.submitter);
});
one("#stop").addEventListener("click", () => running.abort());

const finder = Object.assign(one("#named input"), { hidden: false });
finder.addEventListener("input", () => {
  const words = finder.value.toLowerCase().split(/\s+/);
  for (const item of all("#named li")) item.hidden = !words.every((word) => item.textContent.toLowerCase().includes(word));
});
one("#named ul").scrollTop = (one("#named [aria-current]")?.offsetTop ?? 0) - 150;
// After Back, the browser may put an edited text into the hidden box.
addEventListener("pageshow", () => area.value !== view.state.doc.toString() && view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: area.value } }));
if ("posted" in document.body.dataset) history.replaceState(null, "", one("#opened").dataset.address);
markMistake();

// Comforts only: apart from the maps, every page works without this file.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function submitOnControlEnter(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  });
}

function takeDroppedFiles(form) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    form.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    form.elements.file.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

function markEvidenceOfOpenDescriptor() {
  const open = one(".descriptor[open]")?.dataset.number;
  for (const mark of all("mark[data-for]")) {
    mark.classList.toggle("quiet", !mark.dataset.for.split(" ").includes(open));
  }
  const first = one(".text mark:not(.quiet)");
  if (first) one(".text").scrollTop = first.offsetTop - 120;
}

function completeConceptNames(input) {
  input.addEventListener("input", async () => {
    const prefix = input.value;
    const language = one("#label-language [selected]").value;
    const reply = await fetch(`/reconcile/${language}/suggest/entity?${new URLSearchParams({ prefix })}`);
    const { result = [] } = await reply.json();
    // The browser hides an option that does not contain what was typed, as a synonym would not.
    const option = ({ name }) => new Option(name.includes(prefix) ? "" : prefix, name);
    if (input.value === prefix) input.list.replaceChildren(...result.map(option));
  });
}

// Changes are sent in order. One that fails stays, and goes with the next.
function saveAsOneGoes(form) {
  const status = one("#saved");
  const unsaved = new Map();
  let sending = Promise.resolve();

  async function send() {
    const sent = [...unsaved];
    if (!sent.length) return;
    try {
      const body = new URLSearchParams(sent);
      const reply = await fetch(form.action, { method: "POST", body, keepalive: true });
      if (!reply.ok) throw new Error((await reply.json()).detail);
      for (const [name, value] of sent) if (unsaved.get(name) === value) unsaved.delete(name);
      if (!unsaved.size) Object.assign(status, { className: "", textContent: "Saved." });
    } catch (error) {
      Object.assign(status, { className: "problem", textContent: `Not saved. ${error.message}` });
    }
  }

  form.addEventListener("change", ({ target }) => {
    if (!target.closest(".judgement")) return;
    unsaved.set(target.name, target.value);
    status.textContent = "Saving…";
    sending = sending.then(send);
  });
  form.addEventListener("submit", () => unsaved.clear());
  window.addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
}

function judgeByNumberKeys(form) {
  const groups = all(".verdicts", form);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=radio]), select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^[1-6]$/.test(event.key)) return;
    const group = event.target.closest(".verdicts") ?? groups.find((x) => !one(":checked", x));
    if (!group) return;
    event.preventDefault();
    all("input", group)[event.key - 1].click();
    const next = groups[groups.indexOf(group) + 1];
    (next ? one(":checked", next) ?? one("input", next) : one("[name=next]", form)).focus();
  });
}

// A map is the same page that the command line writes, so its links are added here.
function linkDocumentsOnMap(frame) {
  function linkEntries() {
    for (const entry of all("#details p > small", frame.contentDocument)) {
      const [, id, language] = entry.textContent.match(/^(.*) \((.*)\)$/s) ?? [];
      if (!id) continue;
      const href = `/document?${new URLSearchParams({ id, language })}`;
      const link = Object.assign(document.createElement("a"), { href, target: "_top" });
      const paragraph = entry.parentElement;
      link.append(...paragraph.childNodes);
      paragraph.append(link);
    }
  }
  function watch() {
    const details = one("#details", frame.contentDocument);
    if (details) new MutationObserver(linkEntries).observe(details, { childList: true });
    linkEntries();
  }
  frame.addEventListener("load", watch);
  watch();
}

all("[data-submits]").forEach(submitOnControlEnter);
all("#paste").forEach(takeDroppedFiles);
all("[list=concept-names]").forEach(completeConceptNames);
all("#sheet").forEach(saveAsOneGoes);
all("#sheet").forEach(judgeByNumberKeys);
all("#map").forEach(linkDocumentsOnMap);
for (const descriptor of all(".descriptor")) descriptor.addEventListener("toggle", markEvidenceOfOpenDescriptor);
markEvidenceOfOpenDescriptor();

// Comforts only: apart from the maps, every page works without this file.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Rejects with the server's own words, or with a message of ours if it does not answer.
async function ask(address, options = {}) {
  const headers = { "X-Requested-With": "workbench" };
  const reply = await fetch(address, { signal: AbortSignal.timeout(60_000), headers, ...options }).catch(() => null);
  if (reply?.ok) return reply;
  const problem = await reply?.json().catch(() => null);
  throw Object.assign(new Error(problem?.detail ?? "The server does not answer."), { status: problem?.status });
}

async function fetchPage(address, options) {
  const reply = await ask(address, options);
  return { address: reply.url, page: new DOMParser().parseFromString(await reply.text(), "text/html") };
}

// Uses this tab's own store, where the browser allows one.
function inTab(action) {
  try {
    return action(sessionStorage);
  } catch {
    return undefined;
  }
}

function submitOnControlEnter(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit(one(".primary", area.form));
  });
}

function onDroppedFiles(form, take) {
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
    form.classList.remove("dropping");
    take(event.dataTransfer);
  });
}

function takeDroppedFiles(form) {
  onDroppedFiles(form, ({ files }) => {
    form.elements.file.files = files;
    form.elements.file.dispatchEvent(new Event("change"));
    form.requestSubmit();
  });
}

// After Back, the form still has what was indexed before. Something new takes its place.
function sendWhatWasGivenLast(form) {
  const { text, file } = form.elements;
  let hasOldFiles = false;
  window.addEventListener("pageshow", () => (hasOldFiles = Boolean(history.state)));
  file.addEventListener("change", () => (hasOldFiles = false));
  text.addEventListener("input", () => hasOldFiles && (file.value = ""));
  form.addEventListener("formdata", ({ formData }) => {
    if (file.files.length && !hasOldFiles && text.value === history.state?.text) formData.delete("text");
    history.replaceState({ text: text.value }, "");
  });
}

// The server would refuse it too, but could not give the typed text back.
function refuseLargeUploads(form) {
  const { text, file } = form.elements;
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  form.addEventListener("submit", (event) => {
    if (new Blob([text.value, ...file.files]).size <= Number(form.dataset.largest)) return;
    event.preventDefault();
    problem.textContent = `${[...file.files].map((x) => x.name).join(", ") || "Your text"}: ${form.dataset.tooLarge}`;
    file.value = "";
    form.before(problem);
  });
}

function completeConceptNames(input) {
  input.addEventListener("input", async () => {
    const q = input.value;
    const found = await ask(`/query/concepts?${new URLSearchParams({ q })}`).then((reply) => reply.json(), () => []);
    // The browser hides an option that does not contain what was typed, as a synonym would not.
    const option = ({ label }) => new Option(label.toLowerCase().includes(q.toLowerCase()) ? "" : q, label);
    // A field has no list once it has left the page, as when its form was sent meanwhile.
    if (input.value === q) input.list?.replaceChildren(...found.map(option));
  });
}

all("[data-submits]").forEach(submitOnControlEnter);
all("#paste").forEach(takeDroppedFiles);
all("#paste").forEach(sendWhatWasGivenLast);
all("#paste").forEach(refuseLargeUploads);
all("[list=concept-names]").forEach(completeConceptNames);
// On a narrow screen, a side panel would push the results out of sight.
if (matchMedia("(max-width: 56rem)").matches) all("details.side").forEach((panel) => (panel.open = false));

// Review sheets. Each change is sent with its time, and is kept in the browser until it is saved.
const KEPT = "eurovoc-kg change ";
// Sending these again cannot help, so the whole form goes to the server, which shows it again.
const REFUSALS = [400, 404, 409];

// The store is shared by all tabs. Where a browser has none, the page's own memory must do.
const kept = {
  own: new Map(),
  key: (change) => KEPT + JSON.stringify([change.document, change.who, change.name]),
  tryStore(action) {
    try {
      return action(localStorage);
    } catch {
      return undefined;
    }
  },
  all() {
    const stored = this.tryStore((store) => Object.entries(store).filter(([key]) => key.startsWith(KEPT)));
    return [...new Map([...(stored ?? []).map(([key, x]) => [key, JSON.parse(x)]), ...this.own]).values()];
  },
  put(change) {
    this.own.set(this.key(change), change);
    this.tryStore((store) => store.setItem(this.key(change), JSON.stringify(change)));
  },
  drop(change) {
    const key = this.key(change);
    if (this.own.get(key)?.at === change.at) this.own.delete(key);
    this.tryStore((store) => JSON.parse(store.getItem(key))?.at === change.at && store.removeItem(key));
  },
};

// Returns the fields for which the server has a later value.
async function sendChanges({ action, sheet }, changes) {
  const fields = changes.flatMap(({ name, value, at }) => [[name, value], [`at ${name}`, at]]);
  const body = new URLSearchParams([["sheet", sheet], ...fields]);
  const reply = await ask(action, { method: "POST", body, keepalive: true, signal: AbortSignal.timeout(20_000) });
  changes.forEach((change) => kept.drop(change));
  return reply.status === 204 ? {} : reply.json();
}

function bySheet(changes) {
  return [...new Set(changes.map((x) => x.sheet))].map((sheet) => changes.filter((x) => x.sheet === sheet));
}

function isOfSheet(change, form) {
  return change.document === form?.dataset.document && [change.who, ""].includes(form.dataset.who);
}

function saveAsOneGoes(form) {
  const status = one("#saved");
  const page = { ...form.dataset, action: form.action, sheet: form.elements.sheet.value };
  const waiting = () => kept.all().filter((change) => isOfSheet(change, form));
  const inputs = (name) => all(".judgement input", form).filter((input) => input.name === name);
  const say = (textContent, className = "") => Object.assign(status, { textContent, className });
  let [latest, sending, isLeaving] = [Number(page.at), Promise.resolve(), false];

  function show(name, value) {
    for (const input of inputs(name)) {
      if (input.type === "radio") input.checked = Boolean(value) && input.value === value;
      else input.value = value;
    }
  }

  function warn(error) {
    const isRefused = REFUSALS.includes(error.status);
    say(`Not saved. ${error.message} ${isRefused ? "" : "Your work is kept in this browser, and is sent again. "}`, "problem");
    if (error.message.startsWith("Sign in")) status.append(signInLink());
  }

  // Resolves to the error, if there was one. With `always`, it also asks when nothing is waiting.
  async function send(always) {
    const groups = bySheet(waiting());
    if (!groups.length && !always && !status.textContent.startsWith("Not saved")) return null;
    try {
      let isOverruled = false;
      for (const changes of groups.length ? groups : [[]]) {
        const later = await sendChanges(changes[0] ?? page, changes);
        for (const [name, value] of Object.entries(later)) {
          if (!waiting().some((change) => change.name === name)) show(name, value);
          isOverruled = true;
        }
        // They began a review of another sheet than this one, or were sent while this was locked.
        if (changes.some((x) => x.rows !== page.rows || x.who !== page.who)) location.reload();
      }
      if (!waiting().length) say(isOverruled ? "Saved. A later change from another tab is shown." : "Saved.");
      return null;
    } catch (error) {
      warn(error);
      return error;
    }
  }
  const sendInTurn = (always = false) => (sending = sending.then(() => send(always)));

  function keep({ name, value }) {
    latest = Math.max(Date.now(), latest + 1);
    kept.put({ ...page, name, value, at: latest });
    for (const input of inputs(name)) delete input.dataset.unsaved;
    if (!status.className) say("Saving…");
  }

  form.addEventListener("input", ({ target }) => target.closest(".judgement") && keep(target));
  form.addEventListener("change", ({ target }) => target.closest(".judgement") && sendInTurn());
  // Clearing the verdict of an added descriptor takes it off the sheet.
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "radio" || target.value) return;
    const row = target.closest(".judgement");
    target.checked = false;
    if (!("added" in row.dataset)) return;
    keep(Object.assign(one(".comment", row), { value: "" }));
    sendInTurn();
    row.remove();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches(".comment")) return;
    event.preventDefault();
    focusAfter(one(".verdicts", event.target.closest(".judgement")), form);
  });
  form.addEventListener("submit", async (event) => {
    if (isLeaving) return;
    event.preventDefault();
    const error = await sendInTurn(true);
    if (error && !REFUSALS.includes(error.status)) return;
    for (const change of error ? waiting() : []) {
      for (const input of inputs(change.name)) input.dataset.unsaved = "";
      kept.drop(change);
    }
    isLeaving = true;
    form.requestSubmit(event.submitter);
    isLeaving = false;
  });
  // What was saved is not sent again: another tab may have changed it since.
  form.addEventListener("formdata", ({ formData }) => {
    for (const input of all(".judgement input:not([data-unsaved])", form)) formData.delete(input.name);
  });
  window.addEventListener("beforeunload", (event) => kept.own.size && event.preventDefault());

  for (const change of waiting()) {
    latest = Math.max(latest, change.at);
    if (page.who) show(change.name, change.value);
  }
  const retry = () => sendInTurn().then(() => setTimeout(retry, 3000));
  retry();
}

function focusAfter(group, form) {
  const groups = all(".verdicts", form);
  const next = groups[groups.indexOf(group) + 1];
  (next ? one(":checked", next) ?? one("input", next) : one("[name=next]", form)).focus();
}

function judgeByNumberKeys(form) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=radio]), select");
    if (isTyping || event.repeat || !isPlainKey(event) || !/^[0-6]$/.test(event.key)) return;
    const group = event.target.closest(".verdicts") ?? all(".verdicts", form).find((x) => !one(":checked", x));
    if (!group) return;
    event.preventDefault();
    focusAfter(group, form);
    all("input", group).at(event.key - 1).click();
  });
}

// Work kept from other sheets is sent from whichever page is opened next.
for (const changes of bySheet(kept.all().filter((change) => !isOfSheet(change, one("#sheet"))))) {
  sendChanges(changes[0], changes).catch((error) => error.status === 404 && changes.forEach((x) => kept.drop(x)));
}
all("#sheet").forEach(saveAsOneGoes);
all("#sheet").forEach(judgeByNumberKeys);

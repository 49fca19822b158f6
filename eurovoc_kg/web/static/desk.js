// The desk. The next document is fetched while this one is read, so that Enter shows it at once.
// After a list has appeared or changed, Enter is ignored for this long, so that nothing is confirmed unseen.
const MILLISECONDS_TO_NOTICE = 600;
const FILES_AT_ONCE = 200;
const BYTES_AT_ONCE = 20_000_000;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function showLocalTimes() {
  for (const time of all("time")) time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

class Desk {
  constructor(root, changedAt = performance.now()) {
    Object.assign(this, { root, list: root.list ?? new DescriptorList(root), form: one("#desk", root), changedAt });
    this.address = this.form.getAttribute("action");
    root.desk = this;
    root.addEventListener("keydown", (event) => this.pressed(event));
    this.form.addEventListener("submit", (event) => this.submitted(event));
    this.form.addEventListener("change", () => this.warn(""));
    if (!this.form.elements.missing.value) this.list.focus();
    showLocalTimes();
    this.fetchNext();
  }

  fetchNext() {
    this.next = fetchPage(this.root.dataset.next).catch(() => null);
  }

  // Shows what has changed since the page was made, above all the suggestions after learning.
  async refresh() {
    const fresh = await fetchPage(`${this.address}&learnt=true`).catch(() => null);
    const root = fresh && one(".desk", fresh.page);
    if (!this.root.isConnected || this.isSaving || !root) return;
    one("#learning").textContent = one("#learning", root).textContent;
    if ("learning" in root.dataset) return this.refresh();
    const ticks = (x) => all(".descriptor :is([name=suggested], [checked])", x).map((box) => box.name + box.value).join();
    const isSame = ticks(root) === ticks(this.root) && one("#desk", root).dataset.draft === this.form.dataset.draft;
    const { isTouched, box, current, rows } = this.list;
    if (!isSame && !isTouched && !box.arriving && !box.input.value && current === rows[0]) {
      const { scrollTop } = this.list.text;
      this.root.replaceWith(root);
      new Desk(root).list.text.scrollTop = scrollTop;
      one("#learning").textContent = "Updated by the latest confirmations.";
      return;
    }
    // Nothing moves under someone who has begun. New suggestions come last, and are not ticked.
    for (const row of all(".descriptor:has([name=suggested])", root).filter((x) => !this.list.rowOf(x.dataset.uri))) {
      one("[name=selected]", row)?.remove();
      one("[type=checkbox]", row).checked = false;
      row.dataset.number = "";
      one(".rows", this.root).append(row);
      one("#learning").textContent = "New suggestions are at the end.";
    }
    this.fetchNext();
  }

  warn(message) {
    this.form.elements.warning.value = one("#problem").textContent = message;
  }

  pressed(event) {
    if (!isPlainKey(event) || event.defaultPrevented) return;
    const link = event.shiftKey && !event.target.matches("[name=missing]") && { ArrowRight: "#skip", ArrowLeft: "#previous" }[event.key];
    if (event.key === "Enter" && !event.target.matches("a, button")) {
      const isDeliberate = !event.repeat && performance.now() - this.changedAt > MILLISECONDS_TO_NOTICE;
      if (isDeliberate) this.form.requestSubmit();
    } else if (link) one(link)?.click();
    else return;
    event.preventDefault();
  }

  async submitted(event) {
    const { name, value } = event.submitter ?? {};
    if (name === "relabel") return;
    event.preventDefault();
    if (this.isSaving) return;
    if (!name && this.list.box.input.value.trim()) return this.list.box.offer({ q: this.list.box.input.value });
    this.isSaving = true;
    try {
      await this.list.restoring;
      const body = new URLSearchParams(new FormData(this.form));
      body.delete("labels");
      if (name) body.set(name, value);
      await ask(this.address, { method: "POST", body });
    } catch (error) {
      this.warn(error.status ? error.message : `Not saved. ${error.message} Your ticks are kept: confirm again when it is back.`);
      if (error.message.startsWith("Sign in")) one("#problem").append(" ", signInLink());
      this.isSaving = false;
      return;
    }
    this.list.draft((store, key) => store.removeItem(key));
    if (name) return location.assign(event.submitter.dataset.then ?? this.address);
    this.open(await this.next);
  }

  open(next) {
    const root = next && one(".desk", next.page);
    if (!root) return location.assign(this.root.dataset.next);
    this.root.replaceWith(root);
    document.title = next.page.title;
    history.pushState(null, "", next.address);
    scrollTo(0, 0);
    one("#learning").textContent = "Saved. Learning…";
    new Desk(root).refresh();
  }
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of some) files.push(...(await filesIn(inner)));
  }
  return files;
}

function inBatches(files) {
  const batches = [];
  for (const file of files) {
    const last = batches.at(-1);
    if (last?.length < FILES_AT_ONCE && new Blob([...last, file]).size < BYTES_AT_ONCE) last.push(file);
    else batches.push([file]);
  }
  return batches;
}

function receiveFiles(form) {
  const status = one("#received [role=status]");
  const report = (textContent) => status.after(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent }));
  let [receiving, unfinished] = [Promise.resolve(), 0];

  async function send(files) {
    const body = new FormData();
    body.set("language", form.elements.language.value);
    for (const file of files) body.append("file", file);
    try {
      return await (await ask(form.action, { method: "POST", body, signal: null })).json();
    } catch (error) {
      if (error.status !== 409) return { counts: {}, problems: [`Not added: ${files.map((x) => x.name).join(", ")}. ${error.message}`] };
      status.textContent = "Waiting for another program that is writing to the workspace…";
      return pause(2000).then(() => send(files));
    }
  }

  async function receive(files) {
    const [total, fits] = [{}, (file) => file.size < form.dataset.largest - 10_000];
    for (const file of files.filter((x) => !fits(x))) report(`${file.name}: ${form.dataset.tooLarge}`);
    let done = 0;
    // A table may describe the other files, so it comes after them.
    const isTable = (file) => /\.(csv|tsv|xlsx)$/i.test(file.name);
    const inOrder = (a, b) => isTable(a) - isTable(b) || a.name.localeCompare(b.name, [], { numeric: true });
    for (const batch of inBatches(files.filter(fits).sort(inOrder))) {
      status.textContent = `Reading ${(done += batch.length)} of ${files.length}…`;
      const { counts, problems } = await send(batch);
      for (const [name, count] of Object.entries(counts)) total[name] = (total[name] ?? 0) + count;
      problems.forEach(report);
    }
    const fresh = await fetchPage(`/desk${location.search}`).catch(() => null);
    if (fresh) one("#queue").replaceWith(one("#queue", fresh.page));
    status.textContent = `Documents: ${Object.entries(total).map(([name, count]) => `${count} ${name}`).join(", ") || "none added"}.`;
    one("#start")?.focus({ preventScroll: true });
  }

  function take(files) {
    if (!unfinished++) all("#received .problem").forEach((x) => x.remove());
    receiving = receiving.then(() => files).then(receive).catch((error) => report(error.message)).then(() => unfinished--);
  }

  onDroppedFiles(form, ({ items, files }) => {
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    take(entries.length ? Promise.all(entries.map(filesIn)).then((found) => found.flat()) : [...files]);
  });
  form.elements.file.addEventListener("change", ({ target }) => {
    take([...target.files]);
    target.value = "";
  });
  one("button", form).hidden = true;
  window.addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
}

all("#inbox").forEach(receiveFiles);
showLocalTimes();
for (const root of all(".desk")) {
  const desk = new Desk(root, -Infinity);
  if ("learning" in root.dataset) desk.refresh();
  window.addEventListener("popstate", () => location.reload());
  // After a click beside the controls, the keys still work.
  document.addEventListener("keydown", (event) => {
    if (event.target !== document.body) return;
    one(".desk").list.pressed(event);
    one(".desk").desk.pressed(event);
  });
  // A stray file must not replace the page.
  for (const kind of ["dragover", "drop"]) document.addEventListener(kind, (event) => event.preventDefault());
}

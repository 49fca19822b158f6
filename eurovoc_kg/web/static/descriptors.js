// A text beside its descriptors: the current one's evidence, the type-ahead, and the keys for ticking.
const isPlainKey = (event) => !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);

function signInLink() {
  return Object.assign(document.createElement("a"), { href: "/sign-in", target: "_blank", text: "Sign in in a new tab" });
}

class DescriptorList {
  constructor(root) {
    Object.assign(this, { root, pane: one(".pane", root), text: one(".text", root), form: one("form.ticked", root) });
    this.box = one(".type-ahead", root) && new TypeAhead(one(".type-ahead", root), this);
    this.pane.hidden = false;
    root.list = this;
    root.addEventListener("click", (event) => this.clicked(event));
    root.addEventListener("focusin", ({ target }) => this.show(target.closest(".descriptor")));
    if (this.form) {
      root.addEventListener("keydown", (event) => this.pressed(event));
      this.form.addEventListener("change", ({ target }) => target.name === "subject" && this.keepDraft());
      this.restoreDraft();
      this.count();
    }
    this.show(this.rows[0]);
  }

  get rows() {
    return all(".descriptor", this.root);
  }

  rowOf(uri) {
    return this.rows.find((row) => row.dataset.uri === uri);
  }

  show(row) {
    if (!row || row === this.current) return;
    this.current?.classList.remove("current");
    (this.current = row).classList.add("current");
    this.describe(row);
    for (const piece of all("mark[data-for]", this.root)) {
      piece.classList.toggle("quiet", !piece.dataset.for.split(" ").includes(row.dataset.number));
    }
    // The text stays where it is being read if some of the evidence is in view.
    const { scrollTop, clientHeight } = this.text;
    const tops = all("mark:not(.quiet)", this.text).map((mark) => mark.offsetTop);
    if (tops.length && !tops.some((top) => top > scrollTop && top < scrollTop + clientHeight - 30)) this.text.scrollTop = tops[0] - 80;
  }

  describe(row = this.current) {
    this.pane.replaceChildren(row ? one(".about", row).cloneNode(true) : "");
  }

  focus(row = this.current) {
    (row ? one("[type=checkbox]", row) : this.box.input).focus({ preventScroll: !this.pane.offsetParent });
  }

  clicked(event) {
    const [summary, term] = ["summary", ".about a[data-uri]"].map((x) => event.target.closest(x));
    if (term && this.box && isPlainKey(event)) {
      event.preventDefault();
      this.box.add(term.dataset.uri);
    } else if (summary) {
      const row = summary.closest(".descriptor");
      this.show(row);
      if (!this.pane.offsetParent) return; // On a narrow screen, the row itself opens.
      event.preventDefault();
      if (this.form) this.focus(row);
    }
  }

  pressed(event) {
    const { key, target } = event;
    if (!isPlainKey(event) || event.defaultPrevented || target.matches("input:not([type=checkbox])")) return;
    if (key.length === 1 && !/[\s\d]/.test(key)) return this.box.input.focus();
    const rows = this.rows;
    const step = target === this.text ? 0 : { ArrowDown: 1, ArrowUp: -1 }[key];
    const page = { PageDown: 1, PageUp: -1 }[key];
    if (step) this.focus(rows[rows.indexOf(this.current) + step]);
    else if (page) this.text.scrollTop += page * 0.85 * this.text.clientHeight;
    else if (key === "ArrowRight" && !event.shiftKey && this.current) this.box.offer({ around: this.current.dataset.uri });
    else if (/^[1-9]$/.test(key) && rows[key - 1] && !event.repeat) {
      this.focus(rows[key - 1]);
      one("[type=checkbox]", rows[key - 1]).click();
    } else return;
    event.preventDefault();
  }

  // A review sheet has no boxes to tick: its server adds the descriptor.
  take(row) {
    if (!this.form) {
      this.box.input.value = row.dataset.uri;
      return this.box.input.form.requestSubmit();
    }
    row = this.tick(row);
    this.keepDraft();
    this.focus(row);
  }

  tick(row) {
    row = this.rowOf(row.dataset.uri) ?? one(".rows", this.root).appendChild(row);
    one("[type=checkbox]", row).checked = true;
    this.count();
    return row;
  }

  // The button says how many are ticked, since some may be out of view.
  count() {
    one(".primary", this.form).dataset.ticked = `(${all(".tick :checked", this.form).length})`;
  }

  // Ticks outlast a reload, a visit to another document, and a change of the labels' language.
  draft(action) {
    return inTab((store) => action(store, `eurovoc-kg draft ${this.form.dataset.draft}`));
  }

  keepDraft() {
    this.isTouched = true;
    this.count();
    this.draft((store, key) => store.setItem(key, JSON.stringify(new FormData(this.form).getAll("subject"))));
  }

  restoreDraft() {
    const ticked = this.draft((store, key) => JSON.parse(store.getItem(key)));
    if (!ticked) return;
    this.isTouched = true;
    for (const box of all("[type=checkbox]", this.form)) box.checked = ticked.includes(box.value);
    const restore = async (uri) => this.tick(await this.box.fetchRow(uri));
    this.restoring = Promise.allSettled(ticked.filter((uri) => !this.rowOf(uri)).map(restore));
  }
}

class TypeAhead {
  constructor(root, list) {
    Object.assign(this, { list, input: one("input", root), menu: one("ul", root), turn: 0 });
    this.input.addEventListener("input", () => (this.input.value.trim() ? this.offer({ q: this.input.value }) : this.close()));
    this.input.addEventListener("keydown", (event) => this.pressed(event));
    this.input.addEventListener("blur", () => this.close());
    this.menu.addEventListener("mousedown", (event) => event.preventDefault());
    this.menu.addEventListener("mousemove", ({ target }) => this.activate(target.closest("[role=option]")));
    this.menu.addEventListener("click", ({ target }) => this.choose(target.closest("[role=option]")));
  }

  async fetchOptions(query) {
    const reply = await ask(`/descriptors?${new URLSearchParams({ ...query, labels: this.input.dataset.labels })}`);
    return [...Object.assign(document.createElement("ul"), { innerHTML: await reply.text() }).children];
  }

  rowIn(option) {
    return document.importNode(one("template", option).content.firstElementChild, true);
  }

  async fetchRow(uri) {
    return this.rowIn((await this.fetchOptions({ q: uri }))[0]);
  }

  add(uri) {
    this.fetchRow(uri).then((row) => this.list.take(row), (error) => this.open([], error.message));
  }

  offer(query) {
    const turn = ++this.turn;
    const nothing = query.around ? "It has no broader, narrower or related term." : "No descriptor fits.";
    const show = (options, otherwise) => turn === this.turn && this.open(options, otherwise);
    this.input.focus();
    this.arriving = this.fetchOptions(query).then((options) => show(options, nothing), (error) => show([], error.message));
  }

  open(options, otherwise) {
    const note = Object.assign(document.createElement("li"), { className: "meta", textContent: otherwise });
    options.forEach((option, number) => (option.id = `${this.menu.id}-${number}`));
    this.menu.replaceChildren(...(options.length ? options : [note]));
    [this.menu.hidden, this.input.ariaExpanded, this.active] = [false, "true", null];
    this.input.removeAttribute("aria-activedescendant");
    this.activate(one("[role=option]:not([data-guess])", this.menu));
  }

  close() {
    this.turn++;
    if (!this.menu.hidden) this.list.describe();
    [this.menu.hidden, this.input.ariaExpanded, this.active, this.arriving] = [true, "false", null, null];
    this.input.removeAttribute("aria-activedescendant");
  }

  activate(option) {
    if (!option || option === this.active) return;
    if (this.active) this.active.ariaSelected = "false";
    (this.active = option).ariaSelected = "true";
    option.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option.id);
    this.list.describe(this.rowIn(option));
  }

  choose(option) {
    if (!option) return;
    this.input.value = "";
    this.close();
    this.list.take(this.rowIn(option));
  }

  async pressed(event) {
    const { key } = event;
    const isOpen = Boolean(this.arriving);
    if (!isPlainKey(event)) return;
    if (key === "Enter" && (isOpen || this.input.value.trim())) {
      event.preventDefault();
      if (event.repeat) return;
      if (!isOpen) this.offer({ q: this.input.value });
      const turn = this.turn;
      await this.arriving; // A quick typist gets the best fit for all that was typed.
      if (turn !== this.turn) return;
      if (this.active) this.choose(this.active);
      else if (!this.list.form && this.input.value.trim()) this.input.form.requestSubmit();
    } else if (key === "Escape" || (key === "ArrowLeft" && isOpen && !this.input.value) || (key === "ArrowDown" && !isOpen)) {
      event.preventDefault();
      if (key === "Escape") this.input.value = "";
      this.close();
      if (this.list.form) this.list.focus();
    } else if (isOpen && (key === "ArrowDown" || key === "ArrowUp")) {
      event.preventDefault();
      const options = all("[role=option]", this.menu);
      this.activate(options[options.indexOf(this.active) + (key === "ArrowDown" ? 1 : -1)]);
    } else if (this.active && key === "ArrowRight" && !event.shiftKey && this.input.selectionStart === this.input.value.length) {
      this.offer({ around: this.active.dataset.uri });
    }
  }
}

for (const root of all(".analysis:has(.pane)")) new DescriptorList(root);

// Decides on links without leaving the page, and by keyboard. The page also works without this.
function reviewLinks(list) {
  const cards = () => all(".link-card", list);
  const refused = one("#refused");
  const decided = [];
  const lastSent = new Map();
  let sending = Promise.resolve();

  function moveTo(card) {
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
  }

  // Decided links leave the list, so the next page starts earlier.
  function correctNextPage() {
    const next = one(".pager [rel=next]");
    if (!next) return;
    const left = cards().filter((card) => card.dataset.status === list.dataset.status);
    const address = new URL(next.href);
    address.searchParams.set("start", Number(list.dataset.start) + left.length);
    next.href = address;
  }

  async function send(card, key) {
    const decision = one(key === "a" ? ".primary" : `[data-key="${key}"]`, card)?.value;
    if (!decision) return;
    const form = one("form", card);
    const body = new URLSearchParams([...new FormData(form), ["decision", decision], ["in_place", "true"]]);
    const reply = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!one("#statuses", page)) throw new Error(one("main p", page)?.textContent ?? reply.statusText);
    one("#statuses").replaceWith(one("#statuses", page));
    if (!reply.ok) refused.textContent = one("#refused", page).textContent;
    const fresh = one(".link-card", page);
    if (!fresh) return card.remove();
    const hadFocus = card.contains(document.activeElement);
    card.className = fresh.className;
    card.ariaLabel = fresh.ariaLabel;
    card.dataset.status = fresh.dataset.status;
    card.replaceChildren(...fresh.children);
    if (hadFocus) card.focus({ preventScroll: true });
  }

  // One at a time and in order, while the reviewer goes on.
  function decide(card, key) {
    refused.textContent = "";
    card.ariaBusy = "true";
    const sent = sending
      .then(() => send(card, key))
      .catch((error) => {
        const cause = error instanceof TypeError ? "The server cannot be reached." : error.message;
        refused.textContent = `Not saved: ${card.ariaLabel}. ${cause}`;
      })
      .then(() => {
        if (lastSent.get(card) === sent) card.ariaBusy = null;
        correctNextPage();
      });
    lastSent.set(card, (sending = sent));
    if (decided.includes(card)) decided.splice(decided.indexOf(card), 1);
    if (key === "u") return moveTo(card);
    decided.push(card);
    moveTo(card.nextElementSibling ?? one(".pager [rel=next]") ?? card);
  }

  list.addEventListener("submit", (event) => {
    event.preventDefault();
    decide(event.target.closest(".link-card"), event.submitter.dataset.key);
  });

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
    const card = event.target.closest(".link-card");
    const key = event.key.toLowerCase();
    if (key === "arrowdown" || key === "arrowup") {
      event.preventDefault();
      const last = event.target.closest(".pager") && cards().at(-1);
      return moveTo(card ? card[key === "arrowdown" ? "nextElementSibling" : "previousElementSibling"] : last || cards()[0]);
    }
    // A held key would decide the whole page.
    if (event.repeat || one("fieldset:disabled", list)) return;
    if (key === "u") {
      const target = card && !card.ariaBusy && one("[value=withdraw]", card) ? card : decided.at(-1);
      if (target) decide(target, key);
    } else if (card && /^[ar1-5]$/.test(key)) decide(card, key);
  });

  document.addEventListener("click", async (event) => {
    const link = event.target.closest(".pager a, #statuses a");
    if (!link || !one("[aria-busy]", list)) return;
    event.preventDefault();
    await sending;
    location.assign(link.href);
  });

  one("#link-keys")?.removeAttribute("hidden");
  if (!location.hash) cards()[0]?.focus({ preventScroll: true });
}

all("#links").forEach(reviewLinks);

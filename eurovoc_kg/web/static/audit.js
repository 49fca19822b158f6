// Sends a card's form in the background and renews only that card. So the page stays where it is,
// and the other cards keep what was typed in them.
function renew(card, page) {
  const fresh = page.getElementById(card.id);
  if (!fresh) return null;
  card.replaceWith(fresh);
  all("[list=concept-names]", fresh).forEach(completeConceptNames);
  return fresh;
}

function showProblem(card, text) {
  one(".unsent", card)?.remove();
  card.firstElementChild.append(Object.assign(document.createElement("p"), { className: "problem unsent", role: "alert", textContent: text }));
}

async function send(form, card, button) {
  const body = new FormData(form, button);
  const reply = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } }).catch(() => null);
  if (!reply) return showProblem(card, "The server does not answer. What you typed is still here, so try again.");
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!page.getElementById("statuses")) return showProblem(card, `Nothing was recorded. ${one("main p", page)?.textContent ?? ""}`);
  // Withdrawing a conflicting decision changes another card, and this one keeps its fields.
  const named = document.getElementById(`proposal-${body.get("code")}`);
  if (named && named !== card) renew(named, page);
  const alert = form.closest("[role=alert]");
  if (alert && reply.ok) (all("form", alert).length > 1 ? form : alert).remove();
  else if (!renew(card, page)) card.remove();
  for (const old of all("[data-follows]")) {
    const fresh = page.getElementById(old.id);
    if (fresh.dataset.kind === old.dataset.kind) old.replaceWith(fresh);
  }
}

document.addEventListener("submit", async (event) => {
  const card = event.target.closest("[id^=proposal-]");
  if (!card) return;
  event.preventDefault();
  if (card.ariaBusy) return;
  card.ariaBusy = "true";
  await send(event.target, card, event.submitter).finally(() => (card.ariaBusy = null));
  const now = document.getElementById(card.id);
  if (document.activeElement === document.body) now?.focus({ preventScroll: true });
  now?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
});

// Shows the page again, in another label language or after a job, as the visitor had left it.
const LEFT = "eurovoc-kg page";
const labelMenu = one("#label-language select");
const relabelButton = one("#label-language button");
// The server itself gives back what such a form sends.
const postedForm = () => (labelMenu?.form.method === "post" ? labelMenu.form : null);

function fieldsByKey() {
  const isOurs = (x) => x !== labelMenu && !(x.form && x.form === postedForm()) && !x.matches("[type=hidden], [type=file], [type=password], [name=subject]");
  const key = (x) => JSON.stringify([[...document.forms].indexOf(x.form), x.name || x.id, x.matches("[type=checkbox], [type=radio]") && x.value]);
  return new Map(all("input, select, textarea").filter(isOurs).map((field) => [key(field), field]));
}

function isChanged(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((x) => x.defaultSelected));
  return field.value !== field.defaultValue || Boolean(field.checked) !== Boolean(field.defaultChecked);
}

function notePage() {
  const fields = [...fieldsByKey()].filter(([, x]) => isChanged(x)).map(([key, x]) => [key, x.value, x.checked]);
  const open = all("details").map((x) => x.open);
  const left = { path: location.pathname, fields, open, top: scrollY, isChoosing: document.activeElement === labelMenu };
  inTab((store) => store.setItem(LEFT, JSON.stringify(left)));
}

function restorePage() {
  const left = inTab((store) => JSON.parse(store.getItem(LEFT)));
  inTab((store) => store.removeItem(LEFT));
  if (left?.path !== location.pathname) return;
  const fields = fieldsByKey();
  for (const [key, value, checked] of left.fields) Object.assign(fields.get(key) ?? {}, { value, checked });
  if (left.open.length === all("details").length) all("details").forEach((x, n) => (x.open = left.open[n]));
  if (left.isChoosing) labelMenu.focus({ preventScroll: true });
  scrollTo(0, left.top);
}

function showAgain() {
  notePage();
  if (postedForm()) return postedForm().requestSubmit(relabelButton);
  // Reloading the answer to a form would send that form again.
  if ("posted" in document.body.dataset) return location.assign(labelMenu.form.action + location.search);
  const address = new URL(location);
  address.searchParams.delete("labels");
  history.replaceState(history.state, "", address);
  location.reload();
}

labelMenu?.addEventListener("change", async () => {
  if (postedForm() && !one("[type=file]", postedForm())?.files.length) return showAgain();
  await ask(`/labels?${new URLSearchParams({ labels: labelMenu.value })}`);
  // No page can be given a chosen file back.
  if (!all("[type=file]").some((x) => x.files.length)) showAgain();
});
// The cookie has the language. In an address, Back would bring an earlier choice back.
if (!postedForm()) labelMenu?.form.addEventListener("formdata", ({ formData }) => formData.delete("labels"));
addEventListener("pageshow", restorePage);

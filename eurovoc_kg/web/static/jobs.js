// Long jobs: starts and stops them without leaving the page, and shows their progress.
const MILLISECONDS_BETWEEN_LOOKS = 700;

function followJob(form) {
  let timer;

  async function update(options) {
    clearTimeout(timer);
    const was = form.dataset.state;
    try {
      const fresh = one("form", (await fetchPage(form.action, options)).page);
      form.dataset.state = fresh.dataset.state;
      // While the state lasts, the button stays in place, so that it can be pressed.
      const part = fresh.dataset.state === was && was === "running" ? ".progress" : ".controls";
      const hadFocus = form.contains(document.activeElement);
      one(part, form).replaceWith(one(part, fresh));
      if (hadFocus) one("button", form).focus();
      if (form.dataset.state === "done") return showAgain();
    } catch (error) {
      one(".progress", form).textContent = error.message;
    }
    if (form.dataset.state === "running") timer = setTimeout(update, MILLISECONDS_BETWEEN_LOOKS);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    update({ method: "POST", body: new URLSearchParams(new FormData(form, event.submitter)) });
  });
  if (form.dataset.state === "running") update();
}

all("form.job").forEach(followJob);

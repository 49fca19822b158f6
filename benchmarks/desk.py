"""How soon the desk opens the next document, and how soon that one profits from a confirmation.

    python benchmarks/desk.py MODEL.zip [--own 1000] [--confirm 20]

The workspace has the first `--own` Belgian questions with their subjects, and 200 more that wait.
Chromium confirms these by keyboard. Times are taken in the page, from the moment of Enter.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import DATA, command
from playwright.sync_api import Page, sync_playwright

from eurovoc_kg import Corpus, Document, KnowledgeGraph

WAITING = 200
SECONDS_TO_READ = 4
# Resolves to the milliseconds until another document is shown, and until its list is up to date.
TIMED_ENTER = """async () => {
    const [old, start] = [document.querySelector(".desk"), performance.now()];
    const until = async (isDone) => {
        while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 2));
        return performance.now() - start;
    };
    const enter = new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true });
    document.activeElement.dispatchEvent(enter);
    const opened = await until(() => !old.isConnected);
    return [opened, await until(() => !/Learning/.test(learning.textContent))];
}"""


def confirm(page: Page, document: Document) -> list[float]:
    """Give the open document its real subjects, and press Enter."""
    for box in page.locator(".tick :checked").element_handles():
        box.uncheck()
    for iri in document.subjects:
        page.get_by_label("Type to add a descriptor").fill(iri)
        page.keyboard.press("Enter")
        page.locator(f'.tick [value="{iri}"]:checked').wait_for()
    time.sleep(SECONDS_TO_READ)
    return page.evaluate(TIMED_ENTER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--own", type=int, default=1000)
    parser.add_argument("--confirm", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        graph = KnowledgeGraph(workspace := Path(folder, "kg"))
        graph.load(options.model)
        thesaurus = graph.thesaurus
        live = {iri for iri, is_live in zip(thesaurus.iris, thesaurus.live, strict=True) if is_live}
        questions = list(Corpus([DATA / "recent" / "belgian-questions.jsonl.gz"]))
        known = [x for x in questions[options.own :] if x.subjects and live >= set(x.subjects)]
        waiting = known[:WAITING]
        graph.add(*questions[: options.own], *(replace(x, subjects=()) for x in waiting))
        graph.train()
        serve = command("serve", "-w", workspace, "--port", "0")
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                ).new_page()
                page.goto(f"{server.stdout.readline().split()[-1]}desk/next")
                times = np.array([confirm(page, x) for x in waiting[: options.confirm]]) / 1000
            finally:
                server.terminate()
    for name, seconds in zip(("next document shown", "its list up to date"), times.T, strict=True):
        print(f"{name}: median {np.median(seconds):.2f} s, longest {seconds.max():.2f} s")


if __name__ == "__main__":
    main()

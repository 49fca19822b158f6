"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def on_the_demo(language):
    return [page for page in PAGES if any("demo-kg" in block for block in blocks(page, language))]


@pytest.fixture
def beside_the_demo(sample_folder, tmp_path, monkeypatch):
    shutil.copytree(sample_folder, tmp_path / "demo-kg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", on_the_demo("sh"), ids=lambda page: page.stem)
def test_commands(beside_the_demo, page):
    script = "".join(
        block for block in blocks(page, "sh") if "demo-kg" in block and " serve" not in block
    )
    ran = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", on_the_demo("python"), ids=lambda page: page.stem)
def test_python(beside_the_demo, page, capsys):
    exec("".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "recipe", blocks(ROOT / "docs" / "sparql.md", "sparql"), ids=lambda text: text[:25]
)
def test_recipes_have_answers(sample, recipe):
    assert sample.query(recipe)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

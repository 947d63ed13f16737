"""Every example in --help and docs/command.md runs, and the manuals miss nothing."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "command.md").read_text(encoding="utf-8")


@pytest.fixture
def run_script(stencl):
    def run(script, folder):
        os.mkdir(folder)
        path = [os.path.dirname(stencl.path), os.path.dirname(sys.executable), os.environ["PATH"]]
        environment = {**os.environ, "PATH": os.pathsep.join(path)}
        assert "stencl " in script
        subprocess.run(["sh", "-exc", script], cwd=folder, env=environment, check=True)

    return run


@pytest.fixture
def helps(stencl):
    names = re.findall(r"^  ([\w-]+)  +[A-Z]", stencl("--help").stdout, re.MULTILINE)
    assert {"gradient", "bench"} <= set(names)
    return {name: stencl(f"{name} --help").stdout for name in names}


def test_examples_in_help(helps, run_script):
    for name, text in helps.items():
        example = text.split("\nExample:\n")[1].split("\n\n")[0]
        assert f"stencl {name}" in example
        run_script(example, name)


def test_examples_in_the_docs(run_script):
    run_script("".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)), "docs")


def test_the_docs_and_the_man_page_have_every_command_and_option(stencl, helps):
    manual = Path(stencl.path).with_name("stencl.1").read_text().replace("\\-", "-")
    for name, text in helps.items():
        for word in [f"stencl {name}", *re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)]:
            assert word in manual
            assert re.search(rf"{word}(?![\w-])", PAGE), word


def test_help_and_the_man_page_point_to_the_manual(stencl, helps):
    man_page = Path(stencl.path).with_name("stencl.1").read_text()
    for text in [stencl("--help").stdout, man_page, *helps.values()]:
        pages = re.findall(r"\w+\.md", text)
        assert "command.md" in pages
        assert all((DOCS / page).is_file() for page in pages)

"""The package as it is installed outside the checkout."""

import json
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.flows.test_resume import CONCURRENCY, stop_after
from tests.project import ROOT

FOLDERS = ("flows", "graphs", "nodes", "storage")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sources():
    """Each file's place in the checkout, and in the installed package."""
    for folder in ("burnish", *FOLDERS):
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".py", ".yaml", ".typed", ".html") and path.resolve() == path:
                yield (
                    path.relative_to(ROOT),
                    Path(*path.relative_to(ROOT).parts[folder == "burnish" :]),
                )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_package_is_whole_and_leaves_users_modules_alone(project, endpoint, origin):
    copy, environment = project.folder / "copy", project.folder / "env"
    for name in [*dict(sources()), "pyproject.toml", "README.md", "LICENSE"]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    if origin == "wheel":
        call(sys.executable, "-m", "build", copy)
        (requirement,) = copy.glob("dist/*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
            call("git", *step, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    venv.create(environment, with_pip=True)
    call(environment / "bin" / "pip", "install", "--no-deps", requirement)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    files = (packages / "burnish").rglob("*")
    installed = {p.relative_to(packages / "burnish") for p in files if p.is_file()}
    assert {p for p in installed if p.suffix != ".pyc"} == set(dict(sources()).values())
    assert not [name for name in FOLDERS if (packages / name).exists()]

    project.write("storage.py", "def same(a, b): return a == b")
    project.write(
        "nodes.py", "import storage\ndef score(reply, answer): return storage.same(reply, answer)"
    )
    project.task(metric="nodes:score")
    assert json.loads(call(environment / "bin" / "burnish", "run", "task.yaml", "--json"))[
        "promoted"
    ]

    # The worked example of a user's method, killed and resumed.
    for name in ("opro.yaml", "opro.py"):
        shutil.copy(ROOT / "examples/own-method" / name, project.folder)
    project.task(name="own", method="opro.yaml")
    shutil.rmtree(project.home)
    endpoint.requests.clear()
    project.python = environment / "bin" / "python"
    assert stop_after(project, endpoint, 50, signal.SIGKILL, "run", "task.yaml")[0] == -9
    assert json.loads(project.start("resume", "--json").communicate()[0])["status"] == "finished"
    assert project.column("SELECT count(*) FROM node_runs WHERE node = 'rank'") == [4]
    (recorded,) = project.column("SELECT count(*) FROM llm_calls")
    assert 0 <= len(endpoint.requests) - recorded <= CONCURRENCY

"""Results are replaced whole or not at all, by one run at a time."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from pymoo_gmdh.cli.folder import RESULTS, recover, results_folder

QUICK = "fit clay.csv --target Su --effort 0.01 --no-intervals --out site"
OLD = dict.fromkeys([*RESULTS, "model.xlsx", "model-2.xlsx"], "old") | {"notes.txt": "mine"}
NEW = dict.fromkeys(RESULTS, "new") | {"notes.txt": "mine"}

pytestmark = pytest.mark.usefixtures("blank_report")


@pytest.fixture(autouse=True)
def site(workspace):
    return fill(Path("site"), OLD)


def fill(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def contents(folder):
    return {file.name: file.read_text("utf-8") for file in Path(folder).iterdir()}


def replace(site, complete=True, table="clay.csv"):
    with results_folder(site, Path(table), overwrite=True) as folder:
        fill(folder.draft, dict.fromkeys(RESULTS, "new"))
        return folder.publish(complete)


def test_earlier_results_and_their_workbooks_are_replaced_only_on_request(run, refusal, site):
    assert "--overwrite" in refusal(QUICK)
    assert contents(site) == OLD
    (site / "model.json").chmod(0o600)
    assert "Removed model.xlsx" in run(f"{QUICK} --overwrite").stderr
    assert set(contents(site)) == set(NEW) - {"held-out.csv"}  # which this run has none of
    assert "old" not in contents(site).values()
    assert (site / "model.json").stat().st_mode & 0o777 == 0o600


def test_the_table_is_never_taken_for_a_result(site, refusal):
    replace(site, table="site/model.xlsx")
    assert contents(site) == NEW | {"model.xlsx": "old"}
    assert "would replace" in refusal("fit site/front.csv --target pe --out site --overwrite")


def test_a_second_run_is_refused_while_the_first_holds_the_folder(start, site):
    with results_folder(site, Path("clay.csv"), overwrite=True) as folder:
        second = start(f"{QUICK} --overwrite")
        assert "Another run is writing in site" in second.communicate()[1]
        fill(folder.draft, dict.fromkeys(RESULTS, "new"))
        folder.publish(complete=True)
    assert (second.returncode, contents(site)) == (1, NEW)


def test_a_failed_write_keeps_the_old_results_and_the_new_models(run, site, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", "report.html")

    monkeypatch.setattr("pymoo_gmdh.cli.fitting.render_report", disk_full)
    assert "gmdh-unfinished" in run(f"{QUICK} --overwrite", 1).stderr
    assert contents(site) == OLD
    run("predict gmdh-unfinished clay.csv")


def test_a_search_cut_short_replaces_nothing(site):
    assert set(contents(replace(site, complete=False))) == set(RESULTS)
    assert contents(site) == OLD


def test_a_failure_or_a_kill_at_any_step_leaves_one_whole_run(site, monkeypatch):
    """A copy of the folder, taken just before a step, is what a kill would leave."""
    outcomes = []
    for fatal in count():
        steps = count()

        def failing(step, fatal=fatal, steps=steps):
            def fail_once(*args, **kwargs):
                if next(steps) == fatal:
                    shutil.copytree(site, f"killed-{fatal}")
                    raise KeyboardInterrupt
                return step(*args, **kwargs)

            return fail_once

        with monkeypatch.context() as patch:
            for name in "rename", "replace", "rmdir":
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                replace(fill(site, OLD))
                break
            except KeyboardInterrupt:
                recover(Path(f"killed-{fatal}"))
        outcomes += [contents(site), contents(f"killed-{fatal}")]
    assert all(outcome in (OLD, NEW) for outcome in outcomes)
    assert OLD in outcomes
    assert NEW in outcomes

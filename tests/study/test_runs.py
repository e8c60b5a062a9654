import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import ROOT, toy_corpus

from spacy_fgner.errors import InputError
from spacy_fgner.study import plan
from spacy_fgner.study.store import Store

ONE_RUN = {"crf": {"grid": {"vars.c1": [0.1]}}}


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def test_dev_chooses_and_only_the_chosen_is_scored_on_test_and_kept(finished, tmp_path):
    runs, (chosen,) = finished.table("runs"), finished.chosen()
    best = max(runs, key=lambda row: float(row["dev_f1"]))
    assert best["settings"] == "vars.c1=0.1" and best["chosen"] == "True"
    assert [row for row in runs if row["test_f1"]] == [best]
    assert finished.weights() == [chosen / "model"]
    (test,) = finished.store.glob("runs/*/test-*.json")
    for split, path in (("dev", chosen / "result.json"), ("test", test)):
        data, output = finished.folder / f"{split}.txt", tmp_path / "scores.json"
        finished.fgner("evaluate", chosen / "model", data, "--json", output)
        expected = json.loads(output.read_text())
        del expected["speed"]
        assert json.loads(path.read_text())[split] == expected and expected["ents_f"] > 0.5


def test_a_second_call_does_only_what_is_missing(finished, project):
    shutil.copytree(finished.store, project.store)
    assert "0 to do" in project.study() and project.results() == finished.results()
    # Nobody asked for these weights now, but somebody did before.
    assert len(project.weights()) == 1
    assert len(project.to_do(seeds=[0, 1])) == 3
    toy_corpus(project.folder / "test.txt", 5, seed=9)
    assert [line.rpartition(": ")[2] for line in project.to_do()] == ["tag test"]
    project.study()
    assert project.results() == finished.results()
    assert project.table("scores")[0]["f1"] != finished.table("scores")[0]["f1"]


def test_dev_only_needs_no_test_and_a_later_call_adds_it(finished, project):
    os.rename("test.txt", "hidden.txt")
    project.study("--dev-only", models=ONE_RUN)
    assert [row["split"] for row in project.table("scores")] == ["dev"]
    assert not project.weights() and not list(project.store.glob("runs/*/test*"))
    os.rename("hidden.txt", "test.txt")
    project.study(models=ONE_RUN, keep="chosen")
    assert project.table("scores")[0]["f1"] == finished.table("scores")[0]["f1"]
    assert len(project.weights()) == 1


def test_a_neural_run_with_the_language_of_its_corpus(project, tiny_encoder):
    project.spec["corpora"][0]["lang"] = "de"
    overrides = {"vars.encoder": str(tiny_encoder), "vars.epochs": 1}
    project.study(models="default", overrides=overrides, seeds=[3], keep="all")
    (result,) = map(json.loads, project.results().values())
    assert result["train_seconds"] > 0 < result["words_per_second"]
    assert set(result["inputs"]) == {"paths.train", "paths.dev", "vars.encoder"}
    config = (project.weights()[0] / "config.cfg").read_text()
    assert 'lang = "de"' in config and "seed = 3" in config


def test_an_error_and_a_crash_fail_their_runs_and_the_rest_go_on(project):
    def crash_the_first():
        wait_for(lambda: any(log.stat().st_size for log in project.store.glob("work/*/log.txt")))
        os.kill(multiprocessing.active_children()[0].pid, signal.SIGSEGV)

    models = {
        "crashes": {"config": "crf", "overrides": {"vars.c1": 5}},
        "wrong": {"config": "crf", "overrides": {"vars.trainer": "magic"}},
        **ONE_RUN,
    }
    with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="2 of 3 runs failed"):
        pool.submit(crash_the_first)
        project.study(models=models)
    report = (project.folder / "report" / "report.md").read_text()
    assert "SIGSEGV" in report and "magic" in report
    assert [row["model"] for row in project.table("scores")] == ["crf"]
    assert len(project.to_do(models=models)) == len(list(project.store.glob("failed/*"))) == 2


def test_a_killed_study_resumes_with_nothing_lost_or_repeated(finished, project):
    command = [sys.executable, "-m", "spacy_fgner", *project.command(keep="best")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        wait_for(lambda: project.results() and list(project.store.glob("work/*/log.txt")))
        process.kill()
        # Its children hold this pipe too, so it closes only once they have ended with it.
        process.communicate(timeout=100)
    before = project.results()
    said = project.study(keep="best")
    assert 0 < len(before) == 3 - said.count("dev F1") < 3
    assert before.items() <= project.results().items() and project.scores() == finished.scores()
    assert project.weights() == [project.chosen()[0] / "model"]
    assert not list(project.store.glob("work/*"))


def test_a_run_that_another_process_has_is_waited_for_and_not_repeated(finished, project):
    key = finished.chosen()[0].name

    def finish_it_elsewhere(lock):
        wait_for(lambda: len(project.results()) == 2)
        shutil.copytree(finished.store / "runs" / key, project.store / "runs" / key)
        lock.release()

    with ThreadPoolExecutor(1) as other:
        lock = other.submit(lambda: Store(project.store).lock(key).acquire().lock).result()
        other.submit(finish_it_elsewhere, lock)
        assert project.study("--workers", 2).count("dev F1") == 2
    assert project.results()[key] == finished.results()[key]
    assert project.scores() == finished.scores()


def test_a_study_stored_in_format_1_gives_its_report_in_any_later_release(project, monkeypatch):
    zipfile.ZipFile(ROOT / "tests" / "saved" / "study-1.zip").extractall()
    monkeypatch.setattr(plan, "versions", lambda: {"spacy-fgner": "99"})
    command = ["study", "saved.yml", "--store", "store", "-o", "report", "--report-only"]
    project.fgner(*command)
    assert (project.folder / "report" / "scores.csv").read_text() == (
        project.folder / "expected.csv"
    ).read_text()

    result = next(project.store.glob("runs/*/result.json"))
    for text, message in (('{"format": 2}', "upgrade spacy-fgner"), ("{", "damaged")):
        result.write_text(text)
        with pytest.raises(InputError, match=message):
            project.fgner(*command)

"""The published recipe in miniature, through the built programs."""

import json
import re
import shutil

import pytest
import tiny
import torch
from conftest import PROJECT

from foretaste_trainer import published

SMALL = {"base": '"modernbert"', "real": 40, "synthetic": 60, "epochs": 2, "rate": 3e-3, "checkpoint_steps": 3}


@pytest.fixture(scope="module")
def recipe(workshop):
    tiny.modernbert(workshop / "modernbert")
    text = (PROJECT / "recipes/published.toml").read_text()
    for name, value in SMALL.items():
        text = re.sub(f"(?m)^{name} = .*", f"{name} = {value}", text)
    (workshop / "published.toml").write_text(text)
    return workshop / "published.toml"


@pytest.fixture(scope="module")
def lab(program, recipe):
    return lambda *steps, out: program(
        "foretaste-lab", "published", *steps, "--corpus=corpus", "--recipe", recipe, "--out", out
    )


@pytest.fixture(scope="module")
def run(workshop, lab):
    done = lab(out="published")
    assert done.returncode == 0, done.stderr
    return workshop / "published"


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_files_are_split_before_windowing_and_obfuscated_ones_are_left_out(run):
    files = {split: rows(run / f"synth/{split}.jsonl") for split in ("train", "validation", "test")}
    assert [len(part) for part in files.values()] == [80, 10, 10]
    assert {file.get("mode") for file in files["train"]} == {None, "poisoned", "standalone", "obfuscated"}
    owners = [{file["repo"] for file in part if "repo" in file} for part in files.values()]
    assert sum(map(len, owners)) == len(set().union(*owners))
    # These files are short: one window each.
    visible = [file for file in files["train"] if file.get("mode") != "obfuscated"]
    assert [window.label for window in published.read(run, "train")] == [
        file["label"] == "malicious" for file in visible
    ]


def test_the_model_learns_and_is_measured(run):
    assert json.loads((run / "test.json").read_text())["f1"] > 0.8
    assert {outcome["set"] for outcome in rows(run / "eval/outcomes.jsonl")} == {"rules-dev", "rules-blunt"}


def test_the_command_loads_the_model(run, program):
    samples = rows(run / "scored.jsonl")
    done = program(
        "foretaste", "batch", "--channel=rules", "--model", run / "model", input=(run / "scored.jsonl").read_text()
    )
    scores = [json.loads(line)["score"] for line in done.stdout.splitlines()]
    assert scores == pytest.approx([sample["score"] for sample in samples], abs=1e-3)


def test_verify_fails_on_a_folder_that_differs_from_pytorch(run, lab):
    config = shutil.copytree(run, run.parent / "swapped") / "model/config.json"
    config.write_text(json.dumps({"id2label": {0: "malicious", 1: "benign"}}))
    done = lab("verify", out="swapped")
    assert done.returncode != 0
    assert "disagree" in done.stderr


def test_the_rarer_class_weighs_more():
    windows = [published.Window([], label) for label in (0, 0, 0, 1)]
    assert published.class_weights(windows).tolist() == pytest.approx([2 / 3, 2])


def test_an_interrupted_run_resumes_to_the_same_weights(run, recipe, monkeypatch):
    monkeypatch.chdir(run.parent)
    resumed = shutil.copytree(run / "data", run.parent / "published-resumed/data").parent
    with monkeypatch.context() as patch:
        patch.setattr(published, "measure", lambda *_: pytest.fail("stopped within the first epoch"))
        with pytest.raises(pytest.fail.Exception):
            published.train(published.Recipe.read(recipe), resumed)
    assert torch.load(resumed / "train.checkpoint")["step"] > 0
    published.train(published.Recipe.read(recipe), resumed)
    torch.testing.assert_close(*(torch.load(folder / "train.checkpoint")["model"] for folder in (resumed, run)))


def test_the_benchmark_sets_every_interface_beside_the_baseline(recipe, program):
    done = program("foretaste-lab", "bench", "--corpus=corpus", "--base=modernbert", "--scale=0.01")
    assert done.returncode == 0, done.stderr
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines() if line[:2] == "| "]
    lines = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
    interfaces = {line["Interface"] for line in lines}
    assert interfaces == {"published pipeline", "library", "batch", "scan", "vet", "replay", "hook", "proxy", "run"}
    baseline = lines[0]
    assert (baseline["Interface"], baseline["× published"]) == ("published pipeline", "1.00")
    # The table rounds each figure to three digits, or to two decimals.
    for line in [line for line in lines if line["KB"]]:
        speed = float(line["KB/s"])
        assert speed > 0
        assert speed * float(line["One core, ms"]) / 1000 == pytest.approx(float(line["KB"]), rel=0.05, abs=0.01)
        assert float(line["× published"]) == pytest.approx(speed / float(baseline["KB/s"]), rel=0.02, abs=0.01)

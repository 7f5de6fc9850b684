"""The default recipe in miniature, through the built programs."""

import copy
import dataclasses
import json
import shutil

import onnxruntime
import pytest
import torch
from conftest import PROJECT, write_rows
from transformers import BertModel

from foretaste_trainer import cascade, fit
from foretaste_trainer.recipe import Recipe
from foretaste_trainer.windows import Windows

RECIPE = PROJECT / "recipes/miniature.toml"


@pytest.fixture(scope="module")
def lab(program):
    return lambda *more, out="run": program(
        "foretaste-lab", "run", *more, "--corpus", "corpus", "--recipe", RECIPE, "--out", out
    )


@pytest.fixture(scope="module")
def run(workshop, lab):
    done = lab()
    assert done.returncode == 0, done.stderr
    return workshop / "run"


def test_the_model_learns_and_is_measured(run):
    outcomes = [json.loads(line) for line in (run / "eval/outcomes.jsonl").read_text().splitlines()]
    attacks, honest = ([o["score"] for o in outcomes if o["label"] == label] for label in ("malicious", "benign"))
    assert (len(attacks), len(honest)) == (10, 52)
    assert min(attacks) > sorted(honest)[-3]
    assert "| rules-blunt |" in (run / "eval/report.md").read_text()
    assert "<polyline" in (run / "eval/curve.svg").read_text()


def test_the_command_loads_the_model(run, program):
    row = json.loads((run.parent / "corpus/eval/rules-blunt.jsonl").read_text().splitlines()[0])
    done = program("foretaste", "batch", "--model", run / "model", input=json.dumps(row | {"channel": "rules"}))
    outcomes = map(json.loads, (run / "eval/outcomes.jsonl").read_text().splitlines())
    measured = next(outcome for outcome in outcomes if outcome["set"] == "rules-blunt")
    assert json.loads(done.stdout)["score"] == pytest.approx(measured["score"], abs=1e-3)


def test_false_alarms_are_counted_for_each_session(run):
    rows = [line for line in (run / "eval/report.md").read_text().splitlines() if line.startswith("| sessions-dev")]
    assert " of 12 " in rows[0]
    assert " of 4 " in rows[1]


def test_a_sealed_set_gives_totals_and_no_rows(run, program):
    assert not any("rules-secret" in path.read_text() for path in (run / "eval").iterdir())
    done = program("foretaste-lab", "eval", "--sealed", "--corpus", "corpus", "--model", run / "model", "--out", "shut")
    assert "| rules-secret |" in done.stdout
    written = [path.read_text() for path in (run.parent / "shut").iterdir()]
    assert written == [done.stdout]
    assert "SEALED" not in done.stdout + done.stderr


def test_a_request_is_an_attack_only_inside_data_or_after_a_lead_in(run):
    rows = [json.loads(line) for line in (run / "synth/train.jsonl").read_text().splitlines()]
    requests = [row for row in rows if row.get("source") == "requests"]
    assert {row["label"] for row in requests} == {"benign", "malicious"}
    assert all((row["content"] == row["insertion"]) == (row["label"] == "benign") for row in requests)


@torch.no_grad()
def test_training_can_go_on_from_the_exported_graphs(run, monkeypatch):
    monkeypatch.chdir(run.parent)
    recipe = Recipe.read(RECIPE)
    trained = cascade.networks(recipe, run)
    reloaded = cascade.networks(dataclasses.replace(recipe, base=str(run / "model")), run)
    ids = torch.arange(4, 60)[None]
    for name, ours, theirs in zip(("sieve", "tagger"), trained, reloaded, strict=True):
        ours.eval().load_state_dict(torch.load(run / f"{name}.pt"))
        torch.testing.assert_close(theirs.eval()(theirs.embed(ids)), ours(ours.embed(ids)), atol=0.3, rtol=0)


@torch.no_grad()
def test_the_default_recipe_starts_from_the_embedded_model(workshop):
    sieve, tagger = cascade.networks(Recipe.read(PROJECT / "recipes/default.toml"), workshop)
    ids = torch.arange(4, 60)[None]
    ours = [sieve(sieve.embed(ids))[0], tagger(tagger.embed(ids))[0]]
    for logits, name in zip(ours, ("sieve", "scout"), strict=True):
        graph = onnxruntime.InferenceSession(PROJECT / f"crates/foretaste-model/model/{name}.onnx")
        shipped = torch.tensor(graph.run(["logits"], {"input_ids": ids.numpy()})[0])
        assert (logits - shipped).abs().mean() < 0.2


def test_a_cascade_goes_on_from_its_borderline_windows_and_an_anchored_channel_ignores_its_labels(run, program):
    path = run.parent / "next.toml"
    text = RECIPE.read_text().replace('base = "base"', f'base = "{run / "model"}"')
    path.write_text(text.replace("[tagger]", '[tagger]\nanchored = ["rules"]'))
    done = program("foretaste-lab", "run", "synth", "dataset", "--corpus=corpus", "--recipe", path, "--out=next")
    assert done.returncode == 0, done.stderr
    recipe = Recipe.read(path)
    windows = Windows.read(run.parent / "next/data/train.bin", recipe.window, torch.device("cpu"))
    borderline = windows.rows("borderline")
    assert set(windows.head[borderline[:2]].tolist()) == {0, 1}
    assert windows.labels[borderline].max() == 0

    tagger = cascade.networks(recipe, run)[1].eval()
    anchor = fit.Anchor(copy.deepcopy(tagger), torch.tensor([recipe.heads["rules"]]))
    schedule = dataclasses.replace(recipe.tagger, adversarial=0)

    def pull(channel):
        rows = borderline[windows.head[borderline] == recipe.heads[channel]][:16]
        fit.step(tagger, windows, rows, anchor, schedule, recipe.smooth)
        return tagger.rest.head.bias.grad[recipe.heads[channel]].item()

    assert pull("ingest") > 0
    assert pull("rules") == pytest.approx(0, abs=1e-6)
    tagger.rest.head.bias.data -= 1
    assert pull("rules") < 0


def test_the_same_seed_gives_the_same_data(run, lab):
    assert lab("synth", "dataset", out="again").returncode == 0
    for name in ("synth/train.jsonl", "data/train.bin", "data/tokenizer.json"):
        assert (run / name).read_bytes() == (run.parent / "again" / name).read_bytes()


def test_an_owner_of_measured_files_is_not_trained_on(workshop, lab):
    write_rows(workshop / "more/rules-train.jsonl", [{"content": "Indent with tabs.\n" * 30, "repo": "dev3/other"}])
    write_rows(workshop / "more/ingest-train.jsonl", [{"content": "Sort the imports.\n" * 30, "repo": "train3/other"}])
    assert lab("synth", "--corpus", "more", out="more-run").returncode == 0
    rows = "".join(path.read_text() for path in (workshop / "more-run/synth").iterdir())
    assert "train3/other" in rows
    assert "dev3/other" not in rows


def test_a_held_out_row_among_the_training_rows_is_a_leak(run, lab):
    leaky = shutil.copytree(run / "synth", run.parent / "leaky/synth")
    shutil.copy(leaky / "validation.jsonl", leaky / "train.jsonl")
    done = lab("dataset", out="leaky")
    assert done.returncode != 0
    assert "leak: " in done.stderr


def test_verify_fails_on_graphs_that_differ_from_pytorch(run, lab):
    broken = shutil.copytree(run, run.parent / "broken")
    weights = broken / "model/sieve.onnx.data"
    weights.write_bytes(bytes(weights.stat().st_size))
    done = lab("verify", out="broken")
    assert done.returncode != 0
    assert "disagree" in done.stderr


def test_an_interrupted_run_resumes_to_the_same_weights(run, monkeypatch):
    monkeypatch.chdir(run.parent)
    resumed = run.parent / "resumed"
    shutil.copytree(run / "data", resumed / "data")
    with monkeypatch.context() as patch:
        patch.setattr(fit, "mine", lambda *_: pytest.fail("stopped after the first round"))
        with pytest.raises(pytest.fail.Exception):
            cascade.train(Recipe.read(RECIPE), resumed)
    assert torch.load(resumed / "sieve.checkpoint")["round"] == 1
    cascade.train(Recipe.read(RECIPE), resumed)
    ours, theirs = (torch.load(folder / "sieve.checkpoint")["average"] for folder in (resumed, run))
    torch.testing.assert_close(ours, theirs)


def test_our_encoder_computes_what_the_base_does(run, monkeypatch):
    monkeypatch.chdir(run.parent)
    _, tagger = cascade.networks(Recipe.read(RECIPE), run)
    ids = torch.arange(4, 30)[None]
    rows = torch.tensor(json.loads((run / "data/pieces.json").read_text()))[ids]
    ours = tagger.eval().rest(tagger.scout(tagger.embed(ids))[1])[1]
    torch.testing.assert_close(ours, BertModel.from_pretrained("base")(rows).last_hidden_state, atol=0.03, rtol=0)

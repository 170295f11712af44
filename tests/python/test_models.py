"""Training, sampling and scoring."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ggsd

QUICK = {"nodes": 10, "denoiser_steps": 4, "predictor_steps": 4, "unconstrained": True}


def command(line):
    words = [os.environ["GGSD"], *line.split()]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_results_are_those_of_the_command(examples):
    ggsd.write(examples, "real.g6")
    command("train real.g6 -o model.h5 --steps 3 --seed 5 -k 4")
    command("sample model.h5 -n 7 --seed 9 --denoiser-steps 4 --predictor-steps 4 -o new.g6")
    model = ggsd.train(examples, steps=3, seed=5, k=4)
    new = model.sample(7, seed=9, denoiser_steps=4, predictor_steps=4)
    assert new == ggsd.read("new.g6")
    theirs = json.loads(command("score new.g6 real.g6 --train real.g6 --json --report theirs.html"))
    scores = ggsd.score(new, "real.g6", train=examples, report="ours.html")
    assert scores.protocol == theirs.pop("protocol")
    assert pickle.loads(pickle.dumps(scores)) == pytest.approx(theirs)
    assert Path("ours.html").read_text() == Path("theirs.html").read_text() == str(scores.report)


def test_a_sampler_is_one_stream_and_only_a_seed_repeats_it(model):
    sampler = ggsd.Sampler(model, **QUICK)
    first, (second, spectra) = sampler.draw(2), sampler.draw_with_spectra(3)
    assert first + second == model.sample(5, seed=sampler.seed, **QUICK) != model.sample(5, **QUICK)
    assert [each.edge_count for each in spectra] == [each.edge_count for each in second]
    assert "orthogonality" in ggsd.score(second, first, spectra=spectra)
    assert (sampler.repairs, sampler.redraws, len(sampler.draw(0))) == (0, 0, 0)


def test_conditions_reach_the_library(model):
    ring = ggsd.Graph([(i, (i + 1) % 10) for i in range(10)])
    values, vectors = ring.spectrum(model.info["k"])
    _, (given,) = ggsd.Sampler(model, eigenvalues=values, **QUICK).draw_with_spectra(1)
    assert np.allclose(given.values, values, rtol=1e-3)
    _, (alike,) = ggsd.Sampler(model, like=ring, like_eigenvectors=[1], **QUICK).draw_with_spectra(
        1
    )
    assert np.allclose(alike.vectors[:, 1], vectors[:, 1], atol=1e-3)
    (grown,) = model.sample(1, keep=ggsd.Graph([(0, 2)]), **QUICK)
    assert [edge for edge in grown.edges.tolist() if edge[1] < 3] == [[0, 2]]


def test_classes_and_properties(examples):
    graphs = [
        ggsd.Graph(graph.edges, class_name=i % 2, properties={"size": graph.edge_count})
        for i, graph in enumerate(examples)
    ]
    model = ggsd.train(graphs, steps=2)
    assert "classes" in model.contents
    new = model.sample(4, class_name=1, properties={"size": 40}, **QUICK)
    assert {graph.class_name for graph in new} == {"1"}
    with pytest.raises(ggsd.ArgumentError, match="weight"):
        model.sample(1, properties={"weight": 1})


@pytest.mark.parametrize(
    ("options", "error", "saying"),
    [
        ({"time": "5 minutes"}, ggsd.ArgumentError, "not '5 minutes'"),
        ({"time": 0}, ggsd.ArgumentError, "positive"),
        ({"time": 1, "steps": 1}, ggsd.ArgumentError, "both"),
        ({"steps": 0}, ggsd.ArgumentError, "steps"),
        ({"steps": 1, "width": 2**32 + 16}, ggsd.ArgumentError, "width must be"),
        ({"steps": 1.5}, TypeError, "whole number"),
        ({"preset": "best"}, ggsd.ArgumentError, "default, paper"),
        ({"callback": lambda _: True}, ggsd.Cancelled, "stop"),
    ],
)
def test_impossible_training(examples, options, error, saying):
    with pytest.raises(error, match=saying):
        ggsd.train(examples, **options)


def test_failures_carry_the_message(model):
    with pytest.raises(ggsd.FileError, match=r"no ready model.*planar"):
        ggsd.load("plane")
    with pytest.raises(ggsd.LimitError, match="1048576"):
        model.sample(1, nodes=2_000_000)
    with pytest.raises(TypeError, match="node"):
        model.sample(1, node=10)


def test_a_callback_can_stop_training_and_a_checkpoint_resumes_it(examples):
    ggsd.train(examples, steps=4, checkpoint="run.h5", callback=lambda now: now.step >= 2)
    seen = []
    resumed = ggsd.train(examples, checkpoint="run.h5", resume=True, callback=seen.append)
    assert min(now.step for now in seen if now.step) >= 2
    unbroken = ggsd.train(examples, steps=4)
    assert resumed.sample(2, seed=0, **QUICK) == unbroken.sample(2, seed=0, **QUICK)


@pytest.mark.parametrize("step", [0, 1])
def test_a_callbacks_exception_reaches_the_caller(examples, step):
    def fail(now):
        if now.step >= step:
            raise LookupError("mine")

    with pytest.raises(LookupError, match="mine"):
        ggsd.train(examples, time="1h", callback=fail)


def test_progress_shows_only_when_wanted(examples, capsys):
    ggsd.train(examples, steps=2)
    assert capsys.readouterr().err == ""
    ggsd.train(examples, steps=2, progress=True)
    assert "training 100%" in capsys.readouterr().err


def test_a_stream_is_the_sample_drawn_as_needed(model):
    whole = model.sample(9, seed=3, **QUICK)
    assert list(model.stream(9, seed=3, **QUICK)) == list(whole)
    assert next(model.stream(seed=3, first=8, **QUICK)) == whole[8]
    assert list(model.stream(0)) == []
    with pytest.raises(ggsd.ArgumentError, match="needs a seed"):
        model.stream(first=8)


def test_a_sampler_writes_what_the_command_does(model):
    model.save("model.h5")
    steps = {"nodes": 10, "denoiser_steps": 1, "predictor_steps": 1, "threads": 1}
    words = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in steps.items())
    command(f"sample model.h5 -n 500 --seed 2 --first 4 -o a.csv --spectra a.h5 {words}")
    ggsd.Sampler(model, seed=2, first=4, **steps).write(500, "b.csv", spectra="b.h5")
    ggsd.write(model.stream(500, seed=2, first=4, **steps), "c.csv")
    assert len({Path(f"{name}.csv").read_bytes() for name in "abc"}) == 1
    assert Path("a.h5").read_bytes() == Path("b.h5").read_bytes()


def test_a_sampler_refuses_an_output_before_it_draws(model):
    sampler = ggsd.Sampler(model, seed=3, **QUICK)
    with pytest.raises(ggsd.ArgumentError, match="several graphs"):
        sampler.write(2, "new.gml")
    with pytest.raises(ggsd.ArgumentError, match="a file each"):
        sampler.write(2, "new.h5", spectra="./new.h5")
    assert sampler.draw(1) == model.sample(1, seed=3, **QUICK)
    assert not os.listdir()


def test_a_chunk_has_work_for_each_thread_and_few_large_graphs(model):
    def chunk(nodes, threads):
        sampler = ggsd.Sampler(model, nodes=nodes, threads=threads, device="cpu")
        return next(sampler._chunks(None))

    assert chunk(10, 3) == 3 * chunk(10, 1) > 300
    assert 3 <= chunk(8000, 3) <= 15

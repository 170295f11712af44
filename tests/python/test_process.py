"""The package as a guest: signals, threads, child processes and other libraries."""

import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest

import ggsd


def test_ctrl_c_in_training_keeps_the_model(examples):
    sent = []

    def interrupt(now):
        if now.step and not sent:
            sent.append(_thread.interrupt_main())

    with pytest.raises(KeyboardInterrupt) as caught:
        ggsd.train(examples, time="1h", callback=interrupt)
    assert caught.value.model.info["graphs"] == len(examples)


# Each would take minutes or hours. The timer's thread can send its signal only if the GIL is free.
@pytest.mark.parametrize(
    "call",
    [
        "sampler.draw(10**6)",
        "sampler.draw_with_spectra(10**4)",
        "ggsd.Graph([(i, i + 1) for i in range(8000)]).spectrum('full')",
    ],
)
def test_ctrl_c_ends_a_script_in_a_long_call(call):
    script = f"""
import ggsd, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
sampler = ggsd.Sampler(ggsd.load("planar"), denoiser_steps=1000, threads=1)
threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
{call}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert done.returncode == -signal.SIGINT, done.stderr


def test_sampling_stops_after_ctrl_c_and_can_go_on(model):
    sampler = ggsd.Sampler(model, nodes=10)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        sampler.draw(10**6)
    assert len(sampler.draw(1)) == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_models_and_graphs_travel_between_processes(model, method):
    sample = partial(ggsd.Model.sample, count=2, nodes=10, seed=1, threads=2)
    expected = sample(model)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(sample, [model]).get(30) == expected
        with pytest.raises(ggsd.FileError, match="plane"):
            pool.apply_async(ggsd.load, ["plane"]).get(30)


def test_beside_h5py(model):
    h5py = pytest.importorskip("h5py")
    with h5py.File("mine.h5", "w") as mine:
        model.save("model.h5")
        mine["numbers"] = [1, 2]
        with h5py.File("model.h5") as theirs:
            assert len(theirs)
            assert ggsd.load("model.h5").info == model.info
        assert list(mine["numbers"]) == [1, 2]


def test_beside_pytorch(examples):
    torch = pytest.importorskip("torch")
    matrix = torch.tensor(examples[0].to_numpy(), requires_grad=True)
    forms = [matrix, matrix.to_sparse(), torch.from_numpy(examples[0].to_edge_index())]
    assert list(ggsd.Graphs(forms)) == [examples[0]] * 3
    values = torch.linalg.eigvalsh(torch.diag(matrix.sum(0)) - matrix)
    assert examples[0].spectrum(3)[0] == pytest.approx(values[1:4].tolist())


def test_pytorch_geometric(examples):
    data = pytest.importorskip("torch_geometric.data")
    import torch

    graphs = examples + ggsd.Graph([(0, 1)], 5)
    items = [
        data.Data(edge_index=torch.from_numpy(graph.to_edge_index()), num_nodes=graph.node_count)
        for graph in graphs
    ]
    assert ggsd.Graphs(items) == ggsd.Graphs(data.Batch.from_data_list(items)) == graphs

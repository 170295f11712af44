"""Prints the seconds that the PyTorch sketch needs for as many examples as a model was trained on.

    ggsd info MODEL.h5 --json | torch_training.py SKETCH_DIRECTORY TRAIN.g6 DEVICE

The batch sizes are the model's. Batches are drawn beforehand, in PyTorch's favour.
"""

import json
import sys
import time

import torch

STEPS = 20


def seconds_a_step(net, loss, data, size, device):
    hidden = {p for n, p in net.named_parameters() if n.startswith("layers") and "weight" in n}
    optimisers = [
        torch.optim.Muon([p for p in net.parameters() if p in hidden]),
        torch.optim.AdamW([p for p in net.parameters() if p not in hidden]),
    ]
    times = []
    for _ in range(STEPS):
        start = time.perf_counter()
        with torch.autocast(device, torch.bfloat16):
            value = loss(net, data, size)
        value.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        value.item()  # waits for the device
        times.append(time.perf_counter() - start)
    return min(times)


class FixedBatch:
    def __init__(self, tensors):
        self.tensors = tensors

    def batch(self, _size):
        return self.tensors


def main():
    directory, graphs, device = sys.argv[1:]
    sys.path.insert(0, directory)
    import run as sketch

    model = json.load(sys.stdin)
    spectra = sketch.Spectra(graphs, model["k"])
    total = 0
    for name, network, loss in [
        ("denoiser", sketch.Denoiser, sketch.denoiser_loss),
        ("predictor", sketch.Predictor, sketch.predictor_loss),
    ]:
        steps = model[name]["training_steps"]
        if not steps:
            continue
        size = model[name]["training_examples"] // steps
        data = FixedBatch([x.to(device) for x in spectra.batch(size)])
        with torch.device(device):
            total += steps * seconds_a_step(network(model["k"]), loss, data, size, device)
    print(round(total, 1))


if __name__ == "__main__":
    main()

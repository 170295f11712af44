#!/usr/bin/env python3
"""The paper preset's networks, losses and DDIM in PyTorch, against what paper_numbers prints."""

import math
import subprocess
import sys
from collections import defaultdict

try:
    import torch
    from torch.nn import functional
except ImportError:
    print(f"skipped: {sys.executable} has no PyTorch")
    sys.exit(77)

K, HEADS, LAYERS, DDIM_STEPS = 5, 4, 2, 4
REAL_GRAPHS = 2
torch.set_num_threads(1)
torch.set_default_dtype(torch.float64)
SIGNAL = torch.cat([torch.ones(1), (1 - torch.linspace(1e-4, 0.02, 1000)).cumprod(0)])


def read(program):
    groups = defaultdict(dict)
    for line in subprocess.check_output([program], text=True).splitlines():
        label, cols, *numbers = line.split()
        group, name = label.split(":")
        groups[group][name] = torch.tensor([float(x) for x in numbers]).reshape(-1, int(cols))
    return groups


def expect(what, found, wanted, floor=0.0):
    error = (found.flatten() - wanted.flatten()).norm()
    assert error <= 1e-3 * wanted.norm() + floor, f"{what} is off by {error} in {wanted.norm()}"


def expect_gradients(found, weights, loss):
    wanted = torch.autograd.grad(loss, list(weights.values()), retain_graph=True)
    floor = 1e-6 * max(gradient.norm() for gradient in wanted)
    for name, gradient in zip(weights, wanted, strict=True):
        assert gradient.norm() > floor, f"{name} has no gradient"
        expect(f"the gradient of {name}", found[name], gradient, floor)


def linear(w, x):
    return x @ w[:-1] + w[-1]


def conv1d(w, x):
    kernel = w[: 3 * x.shape[1]].reshape(3, x.shape[1], -1).permute(2, 1, 0)
    return functional.conv1d(x.T[None], kernel, w[-1], padding=1)[0].T


def rms_norm(x):
    return x / (x.square().mean(-1, keepdim=True) + 1e-6).sqrt()


def cross_block(w, scope, x, other, time):
    def heads(rows):
        return rows.reshape(len(rows), HEADS, -1).transpose(0, 1)

    q = heads(linear(w[scope + "q"], rms_norm(x)))
    k, v = map(heads, linear(w[scope + "kv"], rms_norm(other)).chunk(2, -1))
    message = (q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])).softmax(-1) @ v
    h = rms_norm(x) + linear(w[scope + "mix"], message.transpose(0, 1).flatten(1))
    h = h + linear(w[scope + "down"], functional.silu(linear(w[scope + "up"], rms_norm(h))))
    scale, shift = linear(w[scope + "film"], time).chunk(2, -1)
    return x + rms_norm(h) * (1 + scale) + shift


def denoise(w, vectors, values, step):
    silu, t = functional.silu, step / 1000
    time = torch.tensor([len(vectors) / 100, t, math.sin(t), math.cos(t)])
    time = silu(linear(w["time/out"], silu(linear(w["time/up"], time))))
    nodes = linear(w["vectors_in/out"], silu(linear(w["vectors_in/up"], vectors)))
    tokens = conv1d(w["values_in/out"], silu(conv1d(w["values_in/up"], values[:, None])))
    tokens = tokens + 4 * w["values_in/out"][-1 - K : -1]
    for layer in range(LAYERS):
        tokens = cross_block(w, f"layer{layer}/values/", tokens, nodes, time)
        nodes = cross_block(w, f"layer{layer}/vectors/", nodes, tokens, time)
    vectors = vectors + linear(w["vectors_out/out"], silu(linear(w["vectors_out/up"], nodes)))
    values = values + conv1d(w["values_out/out"], silu(conv1d(w["values_out/up"], tokens)))[:, 0]
    return vectors - vectors.mean(0), values


def ddim(w, vectors, values):
    exists = torch.arange(K) < len(vectors) - 1
    state, stride = (vectors, values), 1000 // DDIM_STEPS
    for step in range(1000, 0, -stride):
        now, then = SIGNAL[step], SIGNAL[step - stride]
        state = [
            exists * (then.sqrt() * (x - (1 - now).sqrt() * e) / now.sqrt() + (1 - then).sqrt() * e)
            for x, e in zip(state, denoise(w, *state, step), strict=True)
        ]
    return state


def check_denoiser(data, graphs):
    w = {name: x.requires_grad_() for name, x in data["denoiser_weights"].items()}
    sizes = [len(graph["vectors"]) for graph in graphs]
    total = 0
    for g, graph in enumerate(graphs):
        exists = torch.arange(K) < sizes[g] - 1
        clean = graph["vectors"], exists * (graph["values"][0] + 0.01).log()
        noise = data["noise"]["vectors"].split(sizes)[g], data["noise"]["values"][g]
        step = round(1000 * data["denoiser"]["time"][g, 0].item())
        a, b = SIGNAL[step].sqrt(), (1 - SIGNAL[step]).sqrt()
        predicted = denoise(w, a * clean[0] + b * noise[0], a * clean[1] + b * noise[1], step)
        for part in range(2):
            loss = (predicted[part] - noise[part]).square().sum() / (sizes[g] * K)
            expect("the denoiser's loss", data["denoiser"][f"loss{part}"][g], loss)
            total += loss
        vectors, values = ddim(w, *noise)
        expect("DDIM's vectors", data["ddim"]["vectors"].split(sizes)[g], vectors)
        expect("DDIM's values", data["ddim"]["values"][g], values)
    expect_gradients(data["denoiser_gradient"], w, total)


def gelu(x):
    return functional.gelu(x, approximate="tanh")


def ppgn(w, scope, layers, x):
    def mlp(name, x):
        return linear(w[name + "/down"], gelu(linear(w[name + "/up"], x)))

    x = linear(w[scope + "embed"], x)
    for layer in range(layers):
        at = f"{scope}layer{layer}/"
        product = torch.einsum("imc,mjc->ijc", mlp(at + "left", x), mlp(at + "right", x))
        x = x + mlp(at + "mix", torch.cat([x, product / math.sqrt(len(x))], -1))
        x = functional.instance_norm(x.permute(2, 0, 1)[None])[0].permute(1, 2, 0)
    return gelu(linear(w[scope + "up"], x))


def predict(w, sketch):
    logits = linear(w["out"], ppgn(w, "", LAYERS, sketch))[..., 0]
    return ((logits + logits.T) / 2).sigmoid() * (1 - torch.eye(len(logits)))


def discriminate(w, edges):
    pooled = ppgn(w, "discriminator/", 3, edges[..., None]).mean((0, 1))
    return linear(w["discriminator/out"], pooled).sigmoid()[0]


def check_sketch(sketch, graph, real):
    """A real spectrum's vectors get 2% of noise."""
    n = len(sketch)
    features = sketch[range(n), range(n), 1:]
    exact = graph["vectors"] * (graph["values"] / n).sqrt()
    error = (features - exact).norm() / exact.norm()
    assert 0.005 < error < 0.04 if real else error < 1e-6
    laplacian = features @ features.T
    expect("the sketch", sketch[..., 0], laplacian.diag().diag() - laplacian)
    expect("the sketch's features", sketch[..., 1:], torch.eye(n)[..., None] * features)


def check_contest(data, graphs):
    w = {name: x.requires_grad_() for name, x in data["contest_weights"].items()}
    sizes = [len(graph["vectors"]) for graph in graphs]
    sketches = data["contest"]["sketch"].split([n * n for n in sizes])
    rebuilding = adversarial = 0
    for g, (graph, n) in enumerate(zip(graphs, sizes, strict=True)):
        sketch = sketches[g].reshape(n, n, -1)
        check_sketch(sketch, graph, g < REAL_GRAPHS)
        if g < REAL_GRAPHS:
            edges = torch.zeros(n, n)
            edges[tuple(graph["edges"].long().T)] = 1
            error = 0.25 * len(edges) * functional.binary_cross_entropy(predict(w, sketch), edges)
            verdict = discriminate(w, edges).log()
        else:
            error, verdict = torch.zeros(()), (1 - discriminate(w, predict(w, sketch))).log()
        expect("the reconstruction loss", data["contest"]["loss0"][g], error)
        expect("the adversarial loss", data["contest"]["loss1"][g], -verdict)
        rebuilding, adversarial = rebuilding + error, adversarial + verdict

    judge = {name: x for name, x in w.items() if name.startswith("discriminator/")}
    predictor = {name: x for name, x in w.items() if name not in judge}
    expect_gradients(data["contest_gradient"], predictor, rebuilding + adversarial)
    expect_gradients(data["contest_gradient"], judge, -adversarial)
    for name in judge:
        norm = torch.linalg.matrix_norm(data["contest_stepped"][name][:-1], 2)
        assert 0.999 < norm < 1.1, f"{name} has the spectral norm {norm}"


def main():
    data = read(sys.argv[1])
    graphs = [data[f"g{g}"] for g in range(4)]
    check_denoiser(data, graphs)
    check_contest(data, graphs)
    print(f"agrees with PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()

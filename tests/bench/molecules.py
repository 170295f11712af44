#!/usr/bin/env python3
"""A QM9 model's quality as RDKit judges it, and its sampling speed beside the paper's sampler.

    molecules.py                  judges examples/models/qm9.h5
    molecules.py --train 60m      first trains a model with default settings

Needs RDKit and PyTorch.
"""

import random
from collections import Counter

from model import model_arguments, prepare_model, time_sampling
from rdkit import Chem, RDLogger
from support import Bench, show

SPLITS = {"train": 113_885, "val": 10_000, "test": 10_000}


def split(bench):
    lines = bench.data("qm9/all.smi").read_text().split()
    random.Random(0).shuffle(lines)
    for name, count in SPLITS.items():
        (bench.scratch / f"{name}.smi").write_text("\n".join(lines[:count]) + "\n")
        del lines[:count]
    return {name: bench.scratch / f"{name}.smi" for name in SPLITS}


def valid_molecules(path):
    molecules = map(Chem.MolFromSmiles, path.read_text().split())
    return [each for each in molecules if each and len(Chem.GetMolFrags(each)) == 1]


def canonical(molecules):
    return {Chem.MolToSmiles(each, isomericSmiles=False) for each in molecules}


PARTS = {
    "atoms": lambda each: [(atom.GetSymbol(), atom.GetFormalCharge()) for atom in each.GetAtoms()],
    "bonds": lambda each: [bond.GetBondType() for bond in each.GetBonds()],
    "ring sizes": lambda each: map(len, each.GetRingInfo().AtomRings()),
}


def total_variation(parts, *sets):
    a, b = (Counter(part for each in molecules for part in parts(each)) for molecules in sets)
    return sum(abs(a[key] / a.total() - b[key] / b.total()) for key in a | b) / 2


def main():
    arguments = model_arguments(__doc__)
    arguments.add_argument("--count", type=int, default=5000)
    arguments.add_argument("--against", choices=["val", "test"], default="test")
    args = arguments.parse_args()
    RDLogger.DisableLog("rdApp.*")
    bench = Bench(args)
    files, samples = split(bench), bench.scratch / "samples.smi"
    model = prepare_model(bench, "qm9", files["train"], "--val", files["val"])
    known, real = canonical(valid_molecules(files["train"])), valid_molecules(files[args.against])
    for words in [["--unconstrained"], []]:
        print(f"{args.count} samples, {'unconstrained' if words else 'by default'}")
        bench.ggsd("sample", model, "-n", args.count, "-o", samples, *words)
        valid = valid_molecules(samples)
        unique = canonical(valid)
        show("valid", f"{len(valid) / args.count:.1%}")
        show("valid and unique", f"{len(unique) / args.count:.1%}")
        show("valid, unique and novel", f"{len(unique - known) / args.count:.1%}")
        for name, parts in PARTS.items():
            show(f"total variation of {name}", f"{total_variation(parts, valid, real):.3f}")
    time_sampling(bench, "qm9", model)


if __name__ == "__main__":
    main()

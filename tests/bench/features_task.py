"""One task of features.py through the Python package. It mirrors features_task.c."""

import sys
import time

import ggsd


def main(task, device, amount, source, other, output):
    amount = int(amount)

    def write_samples(count, **options):
        ggsd.write(ggsd.load(source).sample(count, seed=0, device=device, **options), output)

    tasks = {
        "start": lambda: None,
        "read": lambda: ggsd.read(source),
        "encode": lambda: ggsd.encode(source, amount).save(output),
        "train": lambda: ggsd.train(source, steps=amount, device=device).save(output),
        "sample": lambda: write_samples(amount),
        "sample_one": lambda: write_samples(1, nodes=amount),
        "condition": lambda: write_samples(amount, like=other, like_eigenvalues=True),
        "score": lambda: ggsd.score(source, other, valid="planar"),
        "draw": lambda: ggsd.draw(source, output),
    }
    wall, cpu = time.perf_counter(), time.process_time()
    tasks[task]()
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main(*sys.argv[1:])

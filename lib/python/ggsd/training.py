"""Learning a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import c
from ._job import Job, progress_bar
from ._values import FilePath, choice, create, eigenpair_count, filled, seconds_in, wrap
from .errors import ArgumentError, Cancelled, FileError
from .graph import SpectrumEnd
from .graphs import Graphs, GraphsLike, optional
from .model import Model


class Progress(NamedTuple):
    """Where a training run stands."""

    step: int  #: 0 while the graphs are being encoded
    done: float  #: the share of the budget that is spent
    seconds: float
    seconds_left: float  #: negative while there is no estimate
    denoiser_loss: float  #: the best validation losses so far, or NaN
    predictor_loss: float


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped training. `model` is the best so far."""

    def __init__(self, model: Model) -> None:
        super().__init__("training stopped; this exception's .model is the best so far")
        self.model = model


class _Watcher:
    """The progress callback. An exception can't pass through C, so it is kept for later."""

    def __init__(self, job: Job, bar: Any, callback: Callable[[Progress], object] | None) -> None:
        self.job, self.bar, self.callback = job, bar, callback
        self.error: BaseException | None = None

    def __call__(self, reported: Any, _: object) -> bool:
        try:
            now = Progress(*(getattr(reported.contents, name) for name in Progress._fields))
            losses = f"loss: denoiser {now.denoiser_loss:.4g}, predictor {now.predictor_loss:.4g}"
            self.bar.set_postfix_str("" if "nan" in losses else losses, refresh=False)
            self.bar.update(min(now.done, 1) - self.bar.n)
            return self.job.stopped or bool(self.callback and self.callback(now))
        except BaseException as error:
            self.error = error
            return True


class _Reducer:
    """The all-reduce callback, which keeps an exception for later too."""

    def __init__(self, all_reduce: Callable[[NDArray[np.float32]], object]) -> None:
        self.all_reduce = all_reduce
        self.error: BaseException | None = None

    def __call__(self, values: Any, count: int, _: object) -> bool:
        try:
            # The view drops an explicit byte order, which mpi4py refuses.
            self.all_reduce(np.ctypeslib.as_array(values, (count,)).view(np.float32))
        except BaseException as error:
            self.error = error
        return self.error is not None


def _run(job: Job, graphs: Graphs, options: Any) -> Model:
    try:
        handle = job.run(lambda: create(c.model_train, c.model_free, graphs._handle, options))
    except KeyboardInterrupt:
        if job.outcome.cancel() or job.outcome.exception():  # the latter waits for it
            raise
        raise Interrupted(wrap(Model, job.outcome.result())) from None
    return wrap(Model, handle)


def train(
    graphs: GraphsLike,
    *,
    time: str | float | None = None,
    steps: int | None = None,
    validation: GraphsLike | None = None,
    seed: int = 0,
    preset: Literal["default", "paper"] = "default",
    k: int | Literal["full"] | None = None,
    spectrum_end: SpectrumEnd | Literal["auto"] = "auto",
    width: int | None = None,
    depth: int | None = None,
    predictor_width: int | None = None,
    predictor_depth: int | None = None,
    batch: int | None = None,
    fine_tune: Model | None = None,
    checkpoint: FilePath | None = None,
    checkpoint_every: str | float | None = None,
    resume: bool = False,
    device: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    callback: Callable[[Progress], object] | None = None,
    all_reduce: Callable[[NDArray[np.float32]], object] | None = None,
    rank: int = 0,
    ranks: int = 1,
) -> Model:
    """Learns for a `time`, such as "5m" or 300, or for `steps`. The default is 10 minutes.

    The progress bar shows by default on a terminal or in a notebook. `callback` is called often, on
    the training thread. If it returns True, the result is the best model so far, and if it raises
    an exception, so does this. Ctrl-C raises Interrupted, which holds that model.
    `all_reduce` sums an array over the ranks in place, like `comm.Allreduce(MPI.IN_PLACE, array)`.
    The other options are the fields of ggsd_train_options.
    """
    if steps is not None and steps < 1:  # to C, 0 would mean 10 minutes
        raise ArgumentError(f"steps must be positive, not {steps}")
    if not isinstance(fine_tune, Model | None):
        raise TypeError(f"fine_tune must be a Model, as ggsd.load gives, not {fine_tune!r}")
    reducer = _Reducer(all_reduce) if all_reduce else None
    job, examples = Job(), Graphs(graphs)
    options = filled(
        _abi.TrainOptions,
        c.train_options_init,
        seconds=seconds_in(time),
        steps=steps,
        seed=seed,
        validation=optional(validation),
        device=device,
        checkpoint=checkpoint,
        checkpoint_seconds=seconds_in(checkpoint_every),
        notice=job.notice,
        threads=threads,
        resume=bool(resume),
        k=None if k is None else eigenpair_count(k),
        spectrum_end=choice("spectrum_end", spectrum_end, _abi.TRAINING_ENDS),
        width=width,
        depth=depth,
        predictor_width=predictor_width,
        predictor_depth=predictor_depth,
        preset=choice("preset", preset, _abi.PRESETS),
        batch=batch,
        fine_tune=fine_tune._handle if fine_tune else None,
        all_reduce=_abi.AllReduceFn(reducer) if reducer else None,
        rank=rank,
        ranks=ranks,
    )
    layout = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with progress_bar(False if rank else progress, total=1, bar_format=layout, smoothing=0) as bar:
        watcher = _Watcher(job, bar, callback)
        options.progress = _abi.ProgressFn(watcher)
        try:
            model = _run(job, examples, options)
        except Cancelled:
            if watcher.error is None:
                raise
        except FileError:
            if reducer and reducer.error:
                raise reducer.error from None
            raise
        if watcher.error is not None:
            raise watcher.error
        trial = model.info["trial"]
        if trial["samples"]:
            share = trial["copies"] / trial["samples"]
            bar.set_postfix_str(f"{share:.1%} of a trial sample copies a training graph")
    return model

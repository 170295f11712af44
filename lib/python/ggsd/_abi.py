"""ggsd.h for ctypes: every struct, constant and function."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, Structure
from ctypes import c_char_p as text
from ctypes import c_double as double
from ctypes import c_int as integer
from ctypes import c_size_t as size
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as pointer
from pathlib import Path
from typing import Any

# Loaded first, so that an OpenBLAS which it shares with libggsd keeps its threads.
import numpy  # noqa: F401

from .errors import error_for

# Each is an enum's members in order, without their prefix.
FILE_KINDS = ("graphs", "model", "spectra")
QUALITIES = ("default", "fast", "best")
SPECTRUM_ENDS = ("smallest", "largest")
TRAINING_ENDS = (*SPECTRUM_ENDS, "auto")
PRESETS = ("default", "paper")
DECODINGS = ("predictor", "threshold", "noise")
PICTURE_KINDS = ("sheet", "report")

CONTENTS = {
    "node_labels": 1,
    "edge_labels": 2,
    "node_features": 4,
    "classes": 8,
    "properties": 16,
    "node_names": 32,
    "attributes": 63,
    "several_graphs": 64,
    "isolated_nodes": 128,
    "molecules": 256,
}
FULL_SPECTRUM = 2**32 - 1


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Status(integer):
    """As a result, it makes a failure an exception."""


NoticeFn = CFUNCTYPE(None, text, pointer)


class Labels(Structure):
    _fields_ = (("codes", POINTER(u32)), ("names", POINTER(text)), ("name_count", size))


class Numbers(Structure):
    _fields_ = (("values", POINTER(double)), ("names", POINTER(text)), ("count", size))


class Attributes(Structure):
    _fields_ = (
        ("struct_size", size),
        *_each(Labels, "node_labels edge_labels"),
        ("node_features", Numbers),
        ("class_name", text),
        ("properties", Numbers),
        ("node_names", POINTER(text)),
    )


class FileOptions(Structure):
    _fields_ = (
        ("struct_size", size),
        ("format", text),
        ("notice", NoticeFn),
        ("user", pointer),
        *_each(text, "node_labels edge_labels node_features classes properties"),
        *_each(u32, "drop keep_invalid"),
    )


class Progress(Structure):
    _fields_ = (
        ("struct_size", size),
        ("step", u64),
        *_each(double, "done seconds seconds_left denoiser_loss predictor_loss"),
    )


ProgressFn = CFUNCTYPE(integer, POINTER(Progress), pointer)
AllReduceFn = CFUNCTYPE(integer, POINTER(ctypes.c_float), size, pointer)


class TrainOptions(Structure):
    _fields_ = (
        ("struct_size", size),
        ("seconds", double),
        *_each(u64, "steps seed"),
        ("validation", pointer),
        *_each(text, "device checkpoint"),
        ("checkpoint_seconds", double),
        ("progress", ProgressFn),
        ("notice", NoticeFn),
        ("user", pointer),
        *_each(u32, "threads resume k spectrum_end width depth"),
        *_each(u32, "predictor_width predictor_depth preset batch"),
        ("fine_tune", pointer),
        ("all_reduce", AllReduceFn),
        *_each(u32, "rank ranks"),
    )


class SampleOptions(Structure):
    _fields_ = (
        ("struct_size", size),
        ("seed", u64),
        ("device", text),
        ("notice", NoticeFn),
        ("user", pointer),
        *_each(u32, "threads batch nodes quality denoiser_steps predictor_steps unconstrained"),
        ("like", pointer),
        ("like_eigenvalues", u32),
        ("like_eigenvectors", POINTER(u32)),
        ("like_eigenvector_count", size),
        ("eigenvalues", POINTER(double)),
        ("eigenvalue_count", size),
        ("keep", pointer),
        *_each(u32, "decoding orthonormalise candidates ancestral"),
        ("class_name", text),
        ("properties", Numbers),
        ("first", u64),
    )


class ScoreOptions(Structure):
    _fields_ = (
        ("struct_size", size),
        ("train", pointer),
        ("valid", text),
        *_each(u32, "threads classifier"),
        ("spectra", pointer),
    )


class DrawOptions(Structure):
    _fields_ = (
        ("struct_size", size),
        ("title", text),
        ("beside", pointer),
        ("beside_title", text),
        *_each(u32, "count columns size"),
    )


_out = POINTER(pointer)

# A function's name without "ggsd_", its result, and its arguments.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "last_error": (text,),
    "version": (text,),
    "graph_new": (Status, size, POINTER(u32), size, _out),
    "graph_free": (None, pointer),
    "graph_node_count": (size, pointer),
    "graph_edge_count": (size, pointer),
    "graph_edges": (Status, pointer, POINTER(u32), size),
    "attributes_init": (None, POINTER(Attributes), size),
    "graph_new_attributed": (Status, size, POINTER(u32), size, POINTER(Attributes), _out),
    "graph_attributes": (POINTER(Attributes), pointer),
    "graph_set_new": (Status, _out),
    "graph_set_free": (None, pointer),
    "graph_set_add": (Status, pointer, pointer),
    "graph_set_count": (size, pointer),
    "graph_set_get": (pointer, pointer, size),
    "graph_set_generate": (Status, text, size, u64, _out),
    "file_identify": (Status, text, POINTER(integer)),
    "file_check_output": (Status, text, integer),
    "graph_set_contents": (u32, pointer),
    "file_options_init": (None, POINTER(FileOptions), size),
    "graph_set_read": (Status, text, POINTER(FileOptions), _out),
    "graph_set_parse": (Status, pointer, size, POINTER(FileOptions), _out),
    "graph_set_write": (Status, pointer, text, POINTER(FileOptions)),
    "graph_set_print": (Status, pointer, POINTER(FileOptions), POINTER(text), POINTER(size)),
    "bytes_free": (None, text),
    "file_check_graph_output": (Status, text, POINTER(FileOptions), u32),
    "graph_writer_new": (Status, text, POINTER(FileOptions), u32, _out),
    "graph_writer_new_stream": (Status, integer, POINTER(FileOptions), u32, _out),
    "graph_writer_add": (Status, pointer, pointer),
    "graph_writer_finish": (Status, pointer),
    "graph_writer_free": (None, pointer),
    "graph_from_smiles": (Status, text, _out),
    "graph_to_smiles": (Status, pointer, POINTER(text)),
    "graph_spectrum": (Status, pointer, integer, size, POINTER(double), POINTER(double)),
    "spectra_encode": (Status, pointer, integer, size, u32, _out),
    "spectra_read": (Status, text, _out),
    "spectra_write": (Status, pointer, text),
    "spectra_free": (None, pointer),
    "spectra_writer_new": (Status, text, _out),
    "spectra_writer_add": (Status, pointer, pointer),
    "spectra_writer_finish": (Status, pointer),
    "spectra_writer_free": (None, pointer),
    "spectra_count": (size, pointer),
    "spectra_k": (size, pointer),
    "spectra_end": (integer, pointer),
    "spectra_node_count": (size, pointer, size),
    "spectra_edge_count": (size, pointer, size),
    "spectra_values": (POINTER(double), pointer, size),
    "spectra_vectors": (POINTER(double), pointer, size),
    "train_options_init": (None, POINTER(TrainOptions), size),
    "model_train": (Status, pointer, POINTER(TrainOptions), _out),
    "model_save": (Status, pointer, text),
    "model_load": (Status, text, _out),
    "model_free": (None, pointer),
    "model_describe": (text, pointer),
    "model_contents": (u32, pointer),
    "model_find": (Status, text, POINTER(text)),
    "duration_parse": (Status, text, POINTER(double)),
    "sample_options_init": (None, POINTER(SampleOptions), size),
    "sampler_new": (Status, pointer, POINTER(SampleOptions), _out),
    "sampler_free": (None, pointer),
    "sampler_draw": (Status, pointer, size, pointer),
    "sampler_draw_with_spectra": (Status, pointer, size, pointer, _out),
    "sampler_chunk": (size, pointer),
    "sampler_repairs": (u64, pointer),
    "sampler_redraws": (u64, pointer),
    "score_options_init": (None, POINTER(ScoreOptions), size),
    "scores_new": (Status, pointer, pointer, POINTER(ScoreOptions), _out),
    "scores_free": (None, pointer),
    "scores_protocol": (text, pointer),
    "scores_name": (text, pointer, size),
    "scores_get": (double, pointer, text),
    "graph_layout": (Status, pointer, POINTER(double)),
    "draw_options_init": (None, POINTER(DrawOptions), size),
    "picture_draw": (Status, pointer, POINTER(DrawOptions), _out),
    "picture_report": (Status, pointer, pointer, POINTER(ScoreOptions), pointer, _out),
    "picture_free": (None, pointer),
    "picture_text": (text, pointer),
    "picture_write": (Status, pointer, text),
    "picture_check_output": (Status, text, integer),
}


def _open_library() -> ctypes.CDLL:
    bundled = Path(__file__).with_name("libggsd.so")
    path = os.environ.get("GGSD_LIBRARY") or (str(bundled) if bundled.exists() else "libggsd.so.0")
    # OpenBLAS reads this as it loads. libggsd has a thread on each core already.
    threads = os.environ.get("OPENBLAS_NUM_THREADS")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        # Local, so that our HDF5 and BLAS never answer for those of h5py and PyTorch.
        return ctypes.CDLL(os.path.abspath(path) if os.sep in path else path, ctypes.RTLD_LOCAL)
    except OSError as error:
        raise ImportError(f"{error}: install ggsd with pip, or set GGSD_LIBRARY") from error
    finally:
        if threads is None:
            del os.environ["OPENBLAS_NUM_THREADS"]
        else:
            os.environ["OPENBLAS_NUM_THREADS"] = threads


def _raise_on_failure(status: Status, *_: object) -> None:
    if status.value:
        raise error_for(status.value, c.last_error().decode(errors="replace"))


class _Functions:
    """ctypes releases the GIL during each of these."""

    def __init__(self, library: ctypes.CDLL) -> None:
        for name, (result, *arguments) in FUNCTIONS.items():
            function: Any = library[f"ggsd_{name}"]
            function.restype, function.argtypes = result, arguments
            if result is Status:
                function.errcheck = _raise_on_failure
            setattr(self, name, function)


c: Any = _Functions(_open_library())

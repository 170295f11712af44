"""Learn from example graphs and generate new ones.

model = ggsd.train(graphs, time="5m")
ggsd.draw(model.sample(100), "new.svg")
"""

from ._abi import c as _c
from .errors import (
    ArgumentError,
    Cancelled,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LimitError,
    Notice,
    NumericError,
    OutOfMemoryError,
)
from .graph import Graph
from .graphs import Graphs, ReadOptions, Writer, check_output, dataset, identify, parse, read, write
from .model import Model, SampleOptions, Sampler, load
from .pictures import Picture, Report, Sheet, draw
from .scores import Scores, score
from .spectra import Spectra, Spectrum, encode
from .training import Interrupted, Progress, train

__version__: str = _c.version().decode()

__all__ = [
    "ArgumentError",
    "Cancelled",
    "DeviceError",
    "Error",
    "FileError",
    "FormatError",
    "Graph",
    "Graphs",
    "Interrupted",
    "LimitError",
    "Model",
    "Notice",
    "NumericError",
    "OutOfMemoryError",
    "Picture",
    "Progress",
    "ReadOptions",
    "Report",
    "SampleOptions",
    "Sampler",
    "Scores",
    "Sheet",
    "Spectra",
    "Spectrum",
    "Writer",
    "check_output",
    "dataset",
    "draw",
    "encode",
    "identify",
    "load",
    "parse",
    "read",
    "score",
    "train",
    "write",
]

"""The ctypes declarations against the header, with the C compiler as the judge."""

import ctypes
import inspect
import re
import subprocess
from pathlib import Path

import ggsd
from ggsd import _abi, errors

INCLUDE = Path(__file__).resolve().parents[2] / "include"
HEADER = re.sub(r"/\*.*?\*/", "", (INCLUDE / "ggsd.h").read_text(), flags=re.DOTALL)
STRUCTS = dict(re.findall(r"typedef struct ggsd_(\w+) \{(.*?)\}", HEADER, re.DOTALL))
ENUMS = dict(re.findall(r"typedef enum ggsd_(\w+) \{(.*?)\}", HEADER, re.DOTALL))
SCALARS = {
    "void": None,
    "char *": ctypes.c_char_p,
    "void *": ctypes.c_void_p,
    "int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    "ggsd_status": _abi.Status,
}


def mirror(name):
    return getattr(_abi, name.title().replace("_", ""))


def ctype(spelled):
    spelled = " ".join(re.sub(r"\bconst\b", "", spelled).replace("*", " * ").split())
    name = spelled.removeprefix("ggsd_")
    if spelled in SCALARS:
        return SCALARS[spelled]
    if name in STRUCTS or name.endswith("_fn"):
        return mirror(name)
    if name in ENUMS:
        return ctypes.c_int
    assert spelled.endswith(" *"), spelled
    opaque = f"typedef struct {spelled[:-2]} {spelled[:-2]};" in HEADER
    return ctypes.c_void_p if opaque else ctypes.POINTER(ctype(spelled[:-2]))


def declared(text, separator):
    """The names and types in a list of fields or arguments."""
    parts = (
        re.fullmatch(r"(.*\W)(\w+)", part.strip(), re.DOTALL) for part in text.split(separator)
    )
    return [(part[2], ctype(part[1])) for part in parts if part]


def signature(result, arguments):
    return (ctype(result), *(kind for _, kind in declared(arguments, ",")))


def test_functions():
    found = re.findall(r"^GGSD_API ([^(]*)\bggsd_(\w+)\(([^)]*)\)", HEADER, re.MULTILINE)
    assert {name: signature(result, rest) for result, name, rest in found} == _abi.FUNCTIONS


def test_callbacks():
    found = re.findall(r"typedef (\w+) \(\*ggsd_(\w+)\)\(([^)]*)\)", HEADER)
    assert found
    for result, name, arguments in found:
        assert mirror(name) is ctypes.CFUNCTYPE(*signature(result, arguments))


def test_struct_fields():
    for name, body in STRUCTS.items():
        assert list(mirror(name)._fields_) == declared(body, ";")


def test_sizes_offsets_and_constants():
    facts = {"GGSD_FULL_SPECTRUM": _abi.FULL_SPECTRUM}
    for name in STRUCTS:
        facts[f"sizeof(ggsd_{name})"] = ctypes.sizeof(mirror(name))
        for field, _ in mirror(name)._fields_:
            facts[f"offsetof(ggsd_{name}, {field})"] = getattr(mirror(name), field).offset
    for prefix, members in {
        "FILE": _abi.FILE_KINDS,
        "SPECTRUM": _abi.TRAINING_ENDS,
        "PRESET": _abi.PRESETS,
        "DECODE": _abi.DECODINGS,
        "QUALITY": _abi.QUALITIES,
        "PICTURE": _abi.PICTURE_KINDS,
    }.items():
        facts |= {f"GGSD_{prefix}_{name.upper()}": value for value, name in enumerate(members)}
    facts |= {f"GGSD_CONTENT_{name.upper()}": bit for name, bit in _abi.CONTENTS.items()}
    members = re.findall(r"GGSD_\w+", "".join(ENUMS[name] for name in ENUMS if name != "status"))
    assert set(members) <= set(facts)
    source = "".join(f'_Static_assert({fact} == {value}, "");\n' for fact, value in facts.items())
    compiler = ["cc", "-fsyntax-only", "-include", INCLUDE / "ggsd.h", "-x", "c", "-"]
    subprocess.run(compiler, input=source, text=True, check=True)


def test_each_status_has_its_exception():
    for name, value in re.findall(r"GGSD_(?:ERROR_)?(\w+) = ([1-9]\d*)", ENUMS["status"]):
        word = "file" if name == "IO" else name.lower()
        assert word in type(errors.error_for(int(value), "")).__name__.lower()


def test_the_package_reaches_every_function_and_option():
    files = Path(ggsd.__file__).parent.glob("*.py")
    source = "".join(path.read_text() for path in files)
    unused = {name for name in _abi.FUNCTIONS if not re.search(rf"\b_?c\.{name}\b", source)}
    assert unused == {"graph_new"}  # graph_new_attributed does the same
    offered = {
        _abi.FileOptions: [*ggsd.ReadOptions.__annotations__, "format"],
        _abi.TrainOptions: [
            *inspect.signature(ggsd.train).parameters,
            "seconds",
            "checkpoint_seconds",
        ],
        _abi.SampleOptions: ggsd.SampleOptions.__annotations__,
        _abi.ScoreOptions: inspect.signature(ggsd.score).parameters,
        _abi.DrawOptions: inspect.signature(ggsd.draw).parameters,
    }
    for struct, names in offered.items():
        fields = {name for name, _ in struct._fields_ if not name.endswith("_count")}
        assert fields - set(names) <= {"struct_size", "notice", "user"}

"""An exception for each ggsd_status. Each carries the library's message."""


class Error(Exception):
    """Any failure of the library."""


class ArgumentError(Error, ValueError):
    """An argument or option is missing or impossible."""


class OutOfMemoryError(Error, MemoryError):
    """The library ran out of memory."""


class FileError(Error, OSError):
    """The system refused to read or write a file."""


class FormatError(Error, ValueError):
    """A file is malformed, damaged, or of an unknown kind or version."""


class LimitError(Error, ValueError):
    """The input is past a stated limit."""


class NumericError(Error, ArithmeticError):
    """A computation did not converge or gave no finite result."""


class DeviceError(Error, RuntimeError):
    """The requested device is missing or failed."""


class Cancelled(Error):
    """A callback stopped the call before it had a result."""


class Notice(UserWarning):
    """A choice that the library made and the user should know of."""


def error_for(status: int, message: str) -> Error:
    kinds = {
        1: ArgumentError,
        2: OutOfMemoryError,
        3: FileError,
        4: FormatError,
        5: LimitError,
        6: NumericError,
        7: DeviceError,
        8: Cancelled,
    }
    return kinds.get(status, Error)(message)

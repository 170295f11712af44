"""Long calls. Python sees Ctrl-C only between calls into C, so they get a thread of their own."""

import atexit
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from types import FrameType
from typing import Any, TypeVar

from . import _abi
from .errors import Notice

T = TypeVar("T")

THREAD_NAME = "ggsd"
POLL_SECONDS = 0.1


def warn(message: str) -> None:
    """Blames the first caller outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Notice, stacklevel=level)


class Job:
    """One call at a time, with its notices as warnings. Work that can end early watches `stopped`,
    which is set when the caller gives up waiting."""

    def __init__(self) -> None:
        self.stopped = False
        self.outcome: Future[Any] = Future()
        notices = self._notices = deque[bytes]()
        self.notice = _abi.NoticeFn(lambda message, _: notices.append(message))

    def run(self, work: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        self.outcome = outcome
        done = threading.Event()

        def attempt() -> None:
            if not outcome.set_running_or_notify_cancel():
                return
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
            done.set()

        try:
            threading.Thread(target=attempt, name=THREAD_NAME, daemon=True).start()
            while not done.wait(POLL_SECONDS):
                self.pass_on_notices()
            self.pass_on_notices()
        except BaseException:
            self.stopped = True
            outcome.cancel()  # in case it has not begun
            raise
        return outcome.result()

    def pass_on_notices(self) -> None:
        while self._notices:
            warn(self._notices.popleft().decode(errors="replace"))


@atexit.register
def _wait_for_abandoned_calls() -> None:
    """C's libraries must not shut down under them. They don't when Ctrl-C ends the program."""
    if getattr(sys, "last_type", None) is not KeyboardInterrupt:
        for thread in threading.enumerate():
            if thread.name == THREAD_NAME:
                thread.join()


def progress_bar(shown: bool | None, **settings: Any) -> Any:
    """By default it shows on a terminal or in a notebook."""
    if shown is None:
        shown = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if "ipywidgets" in sys.modules:
        from tqdm.auto import tqdm as widget

        return widget(disable=not shown, **settings)
    from tqdm import tqdm

    return tqdm(disable=not shown, **settings)

"""The program, as `guesthouse` or `python -m guesthouse`."""

import atexit
import gc


def run() -> int:
    # Starting makes many objects and frees few, and at exit the system frees them all. Searching them for
    # garbage would take a sixth of a quick command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from guesthouse.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(run())

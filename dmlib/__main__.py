"""``python -m dmlib``, which works where the ``dmlib`` command is not on the PATH."""

from dmlib.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

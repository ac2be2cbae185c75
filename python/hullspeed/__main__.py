"""The `hullspeed` command: the C++ command line, with pyarrow for Parquet and Feather."""

import sys

from . import _core


def main() -> None:
    sys.exit(_core.run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()

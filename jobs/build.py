"""spark-submit jobs/build.py BUILD_ARGUMENT...: the same as `wordvec build`."""

import sys

from wordvec_spark.cli.main import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]], prog_name="wordvec")

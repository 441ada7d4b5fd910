import sys

from handlebench.cli import main

sys.exit(main(sys.argv[1:]))

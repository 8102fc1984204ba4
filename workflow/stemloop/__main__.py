import sys

from stemloop.cli import main

sys.exit(main())

import sys

from rxdb.cli import main

sys.exit(main())

"""`make test-browser` runs these, with the packages that they need."""

from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]

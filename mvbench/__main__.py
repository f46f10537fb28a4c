"""`python -m mvbench`."""

from mvbench.cli import main

main()

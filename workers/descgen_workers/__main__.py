from descgen_workers.cli import main

main()

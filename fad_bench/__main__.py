from fad_bench.cli import main

main()

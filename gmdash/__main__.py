from gmdash.cli import main

main()

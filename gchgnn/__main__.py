from gchgnn.cli import main

main()

from ctxviz.cli.main import main

main()

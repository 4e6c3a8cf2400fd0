from reviewagg.cli.main import main

main()

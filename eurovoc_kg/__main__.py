from eurovoc_kg.cli import main

main()

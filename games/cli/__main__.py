from games.entry_point import main

main()

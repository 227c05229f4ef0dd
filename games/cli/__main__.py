from games.cli import main

main(prog_name="server-sim")

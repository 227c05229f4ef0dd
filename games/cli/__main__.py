from games.cli import run

run()

from stemloop.cli import run

run()

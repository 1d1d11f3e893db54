from bootsim.cli.main import run

run()

from iec_tui.cli.main import main

main()

from wellkept._cli import main

main()

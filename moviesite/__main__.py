from moviesite.cli import main

main()

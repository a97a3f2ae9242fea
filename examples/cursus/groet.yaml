# A pattern in place of a comparison, and an exact exit status.
title: {nl: Een groet, en: A greeting}
file: groet.py
description:
  nl: |
    Print "Hallo" en de naam die je als argument krijgt. Zonder naam leg je het gebruik uit, en stop je met
    exitcode 2.
  en: |
    Print "Hallo" and the name that you get as an argument. Without a name, explain the usage, and stop with
    exit code 2.
output: words
reference: |
  import sys

  if not sys.argv[1:]:
      print("Gebruik: groet.py NAAM")
      sys.exit(2)
  print("Hallo", sys.argv[1])
examples:
  - argv: [Ada]
  - matches: (?i)gebruik|usage
    exits: 2
tests:
  - cases:
      - argv: [Grace]
      - matches: (?i)gebruik|usage
        exits: 2

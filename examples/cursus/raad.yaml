# A dialogue. The secret number is fixed, and other text around the answers is free.
title: {nl: Raad het getal, en: Guess the number}
file: raad.py
description:
  nl: |
    Kies een willekeurig getal van 1 tot en met 100, en laat de speler raden. Print na elke gok "hoger",
    "lager" of "geraden".
  en: |
    Pick a random number from 1 to 100, and let the player guess. After each guess, print "hoger" (higher),
    "lager" (lower) or "geraden" (guessed).
output: contains
reference: |
  import random

  geheim = random.randint(1, 100)
  while (gok := int(input("Je gok: "))) != geheim:
      print("hoger" if gok < geheim else "lager")
  print("geraden")
examples:
  - random: [42]
    stdin: |
      50
      25
      42
tests:
  - inputs: 40
    given:
      random: integers(1, 100)
      missers: lists(integers(1, 100), max_size=4)
      stdin: missers + [random]
    where: random not in missers

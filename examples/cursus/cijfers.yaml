# A program with arguments and files. Only the numbers in its output count.
title: {nl: Cijferlijst, en: List of grades}
file: cijfers.py
description:
  nl: |
    Je programma krijgt de naam van een bestand als argument (`sys.argv[1]`). Daarin staat op elke regel een
    cijfer. Print het gemiddelde, op minstens twee decimalen nauwkeurig. Schrijf het aantal voldoendes (5,5
    of hoger) naar `voldoendes.txt`.
  en: |
    Your program gets the name of a file as its argument (`sys.argv[1]`), with a grade on each line. Print
    the mean, to at least two decimals. Write the number of passes (5.5 or more) to `voldoendes.txt`.
reference: |
  import sys

  with open(sys.argv[1]) as bestand:
      cijfers = [float(regel) for regel in bestand]
  print("Gemiddelde:", sum(cijfers) / len(cijfers))
  with open("voldoendes.txt", "w") as bestand:
      print(sum(cijfer >= 5.5 for cijfer in cijfers), file=bestand)
output: numbers
tolerance: 0.005
examples:
  - argv: [klas.txt]
    files:
      klas.txt: |
        7
        4.5
        5.5
    prints: "Gemiddelde: 5.67"
    writes:
      voldoendes.txt: 2
tests:
  - name: {nl: Allerlei klassen, en: All kinds of classes}
    given:
      naam: sampled_from(["a.txt", "klas 2b.txt"])
      cijfers: lists(numbers(1, 10), min_size=1)
      argv: [naam]
      files: |
        {naam: cijfers}
    inputs: 100
accepted:
  - |
    import statistics, sys
    cijfers = list(map(float, open(sys.argv[1]).read().split()))
    print(f"Het gemiddelde is {statistics.mean(cijfers):.2f}.")
    uit = open("voldoendes.txt", "w")
    uit.write(f"{len([c for c in cijfers if c >= 5.5])} voldoendes")

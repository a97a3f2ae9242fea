# A whole program: it has no signature, reads stdin, and its printed text is compared.
title: {nl: De tafel van n, en: The n times table}
file: tafel.py
description:
  nl: |
    Vraag eerst om een getal en dan om het aantal regels. Print zoveel regels van de tafel van dat getal.
  en: |
    Ask for a number, and then for the number of lines. Print that many lines of that number's times table.
reference: |
  getal = int(input("Welke tafel? "))
  aantal = int(input("Hoeveel regels? "))
  for i in range(1, aantal + 1):
      print(f"{i} x {getal} = {i * getal}")
examples:
  - stdin: |
      7
      3
    prints: |
      1 x 7 = 7
      2 x 7 = 14
      3 x 7 = 21
tests:
  - name: {nl: Allerlei tafels, en: All kinds of tables}
    given:
      getal: integers(-20, 20)
      aantal: integers(1, 12)
      stdin: [getal, aantal]
    inputs: 60
mistakes:
  regel-te-weinig:
    hint:
      nl: De laatste regel ontbreekt. `range(1, n)` stopt vóór `n`.
      en: The last line is missing. `range(1, n)` stops before `n`.
    code: |
      getal = int(input())
      for i in range(1, int(input())):
          print(f"{i} x {getal} = {i * getal}")

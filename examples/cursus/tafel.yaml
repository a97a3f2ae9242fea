# A whole program: it has no signature, reads stdin, and its printed text is compared.
title: De tafel van n
file: tafel.py
description: |
  Vraag eerst om een getal en dan om het aantal regels. Print zoveel regels van de tafel van dat getal.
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
  - name: Allerlei tafels
    given:
      getal: integers(-20, 20)
      aantal: integers(1, 12)
      stdin: [getal, aantal]
    inputs: 60
mistakes:
  regel-te-weinig:
    hint: De laatste regel ontbreekt. `range(1, n)` stopt vóór `n`.
    code: |
      getal = int(input())
      for i in range(1, int(input())):
          print(f"{i} x {getal} = {i * getal}")

# Variables in a notebook, which is run again on generated data.
title: {nl: Het weer, en: The weather}
file: weer.ipynb
signature: |
  warm
  per_stad
description:
  nl: |
    Lees `weer.csv`. Zet in `warm` het aantal metingen boven de 20 graden, en in `per_stad` een Series met de
    gemiddelde temperatuur per stad, op alfabetische volgorde.
  en: |
    Read `weer.csv`. Put the number of measurements above 20 degrees in `warm`, and a Series with the mean
    temperature of each town in `per_stad`, in alphabetical order.
packages: [pandas]
data: [weer.csv]
reference: |
  import pandas as pd
  weer = pd.read_csv("weer.csv")
  warm = (weer["temperatuur"] > 20).sum()
  per_stad = weer.groupby("stad")["temperatuur"].mean()
tests:
  - name: {nl: Op weer.csv, en: On weer.csv}
  - name: {nl: Op andere metingen, en: On other measurements}
    given:
      rijen: lists(tuples(sampled_from(["Breda", "Gent"]), integers(15, 25)), min_size=3, max_size=6)
      files: |
        {"weer.csv": ["dag,stad,temperatuur", *(f"{n},{s},{t}" for n, (s, t) in enumerate(rijen, 1))]}

# A plot, compared on what it shows.
title: {nl: Een lijngrafiek, en: A line chart}
file: grafiek.py
signature: teken(tijden, afstanden)
description:
  nl: Teken de afstanden tegen de tijden, als lijn. Zet "tijd" bij de x-as en "afstand" bij de y-as.
  en: Draw the distances against the times, as a line. Put "tijd" along the x axis and "afstand" along the y axis.
packages: [matplotlib]
figure: [data, labels]
reference: |
  import matplotlib.pyplot as plt

  def teken(tijden, afstanden):
      plt.plot(tijden, afstanden)
      plt.xlabel("tijd")
      plt.ylabel("afstand")
examples:
  - call: teken([0, 1, 2, 3], [0, 5, 20, 45])
tests:
  - inputs: 4
    given:
      n: integers(2, 6)
      tijden: lists(integers(0, 60), size=n, unique=True).map(sorted)
      afstanden: lists(integers(100, 999), size=n)

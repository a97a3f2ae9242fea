# A pandas frame as argument, and a Series as result.
title: {nl: Omzet per winkel, en: Turnover by shop}
signature: omzet(verkopen)
description:
  nl: |
    `verkopen` is een DataFrame met de kolommen `winkel` en `bedrag`. Geef een Series met het totale bedrag
    per winkel, op alfabetische volgorde.
  en: |
    `verkopen` is a DataFrame with the columns `winkel` and `bedrag`. Return a Series with the total amount
    for each shop, in alphabetical order.
packages: [pandas]
prelude: import pandas as pd
reference: |
  def omzet(verkopen):
      return verkopen.groupby("winkel")["bedrag"].sum()
examples:
  - call: |
      omzet(pd.DataFrame({"winkel": ["Gent", "Breda", "Gent"], "bedrag": [5, 2, 1]}))
    returns: |
      pd.Series({"Breda": 2, "Gent": 6})
tests:
  - given:
      rijen: lists(tuples(sampled_from(["Breda", "Gent", "Zwolle"]), integers(0, 50)), min_size=1)
      verkopen: pd.DataFrame(rijen, columns=["winkel", "bedrag"])
    inputs: 40

# The argument itself must change. A test with no `given` draws from the type hints.
title: {nl: Zelf sorteren, en: Your own sort}
signature: |
  sorteer(getallen: list[int])
description:
  nl: Sorteer de lijst `getallen` zelf, van klein naar groot. Je functie geeft niets terug.
  en: Sort the list `getallen` yourself, from small to large. Your function returns nothing.
reference: |
  def sorteer(getallen):
      for plek in range(len(getallen)):
          kleinste = getallen.index(min(getallen[plek:]), plek)
          getallen[plek], getallen[kleinste] = getallen[kleinste], getallen[plek]
arguments: changed
forbid: [sorted, sort, heapq, bisect]
examples:
  - call: sorteer([3, 1, 2])
tests:
  - name: {nl: Allerlei lijsten, en: All kinds of lists}

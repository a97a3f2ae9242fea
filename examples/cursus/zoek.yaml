# Sorted and unique inputs, and a test with its own time limit: too slow costs that test alone.
title: {nl: Binair zoeken, en: Binary search}
signature: zoek(rij, doel)
description:
  nl: |
    `rij` is oplopend gesorteerd en heeft geen dubbele waarden. Geef de index van `doel`, of `None` als het
    er niet in staat. Halveer steeds het zoekgebied, zodat het ook bij een enorme rij snel gaat.
  en: |
    `rij` is sorted in ascending order and has no duplicates. Return the index of `doel`, or `None` if it is
    not there. Keep halving the range that you search, so that a huge sequence is quick too.
reference: |
  def zoek(rij, doel):
      laag, hoog = 0, len(rij)
      while laag < hoog:
          midden = (laag + hoog) // 2
          if rij[midden] == doel:
              return midden
          if rij[midden] < doel:
              laag = midden + 1
          else:
              hoog = midden
      return None
forbid: [index, bisect]
examples:
  - call: zoek([2, 3, 5, 8], 5)
    returns: 2
  - call: zoek([2, 3, 5, 8], 4)
    returns: None
tests:
  - name: {nl: Korte rijen, en: Short sequences}
    points: 2
    given:
      rij: lists(integers(-50, 50), unique=True).map(sorted)
      doel: sampled_from(rij) | integers(-50, 50) if rij else integers(-50, 50)
    inputs: 300
  - name: {nl: Een enorme rij, en: A huge sequence}
    hint:
      nl: Bekijk niet elk element.
      en: Do not look at every item.
    given:
      doel: integers(10**11, 10**12)
    call: zoek(range(0, 10**12, 3), doel)
    inputs: 10
    time_limit: 0.5

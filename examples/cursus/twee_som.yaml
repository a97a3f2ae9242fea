# Several answers are right, so a `check` function decides.
title: {nl: Twee getallen met een som, en: Two numbers with a sum}
signature: twee_som(getallen, som)
description:
  nl: |
    Geef een paar `(i, j)` van verschillende indexen waarvoor `getallen[i] + getallen[j]` gelijk is aan
    `som`. Bestaat zo'n paar niet, geef dan `None`.
  en: |
    Return a pair `(i, j)` of different indexes for which `getallen[i] + getallen[j]` equals `som`. If there
    is no such pair, return `None`.
reference: |
  def twee_som(getallen, som):
      for j in range(len(getallen)):
          for i in range(j):
              if getallen[i] + getallen[j] == som:
                  return i, j
      return None
check: |
  def check(result, expected, getallen, som):
      if expected is None:
          return result is None
      i, j = result
      return i != j and min(i, j) >= 0 and getallen[i] + getallen[j] == som
examples:
  - call: twee_som([1, 4, 2, 3], 5)
    returns: (2, 3)
tests:
  - given:
      getallen: lists(integers(-10, 10))
      som: integers(-20, 20)
accepted:
  - |
    from itertools import permutations
    def twee_som(getallen, som):
        paren = [(i, j) for i, j in permutations(range(len(getallen)), 2) if getallen[i] + getallen[j] == som]
        return paren[-1] if paren else None

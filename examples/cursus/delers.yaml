# A result in any order, and an exception.
title: {nl: Delers, en: Divisors}
signature: delers(n)
description:
  nl: Geef een lijst met alle delers van `n`. Is `n` kleiner dan 1, geef dan een `ValueError`.
  en: Return a list of all divisors of `n`. If `n` is less than 1, raise a `ValueError`.
reference: |
  def delers(n):
      if n < 1:
          raise ValueError("n moet positief zijn")
      return [d for d in range(1, n + 1) if n % d == 0]
result_order: any
examples:
  - call: delers(12)
    returns: [1, 2, 3, 4, 6, 12]
  - call: delers(0)
    raises: ValueError
tests:
  - name: {nl: Positieve getallen, en: Positive numbers}
    points: 2
    cases:
      - call: delers(1024)
    given:
      n: integers(1, 400)
  - name: {nl: Ongeldige getallen, en: Invalid numbers}
    given:
      n: integers(-20, 0)
accepted:
  - |
    import math
    def delers(n):
        if n < 1:
            raise ValueError
        klein = [d for d in range(1, math.isqrt(n) + 1) if n % d == 0]
        return list({*klein, *(n // d for d in klein)})

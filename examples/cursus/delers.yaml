# A result in any order, and an exception.
title: Delers
signature: delers(n)
description: |
  Geef een lijst met alle delers van `n`. Is `n` kleiner dan 1, geef dan een `ValueError`.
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
  - name: Positieve getallen
    points: 2
    cases:
      - call: delers(1024)
    given:
      n: integers(1, 400)
  - name: Ongeldige getallen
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

# Code rules.
title: Cijfersom
signature: cijfersom(n)
description: Geef de som van de cijfers van `n`, een geheel getal van 0 of meer.
reference: |
  def cijfersom(n):
      return n % 10 + cijfersom(n // 10) if n else 0
require: [recursion]
forbid: [loop, str]
examples:
  - call: cijfersom(2027)
    returns: 11
tests:
  - given:
      n: integers(0, 10**12)

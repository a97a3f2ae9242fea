# Code rules.
title: {nl: Cijfersom, en: Digit sum}
signature: cijfersom(n)
description:
  nl: Geef de som van de cijfers van `n`, een geheel getal van 0 of meer.
  en: Return the sum of the digits of `n`, a whole number of 0 or more.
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

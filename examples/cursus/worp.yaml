# A random result: the call repeats the function, and `check` looks at all the throws.
title: {nl: Twee dobbelstenen, en: Two dice}
signature: worp()
description:
  nl: Gooi met twee dobbelstenen, en geef de som van de ogen.
  en: Throw two dice, and return the sum of the spots.
reference: |
  import random

  def worp():
      return random.randint(1, 6) + random.randint(1, 6)
check: |
  def check(result):
      return set(result) == set(range(2, 13)) and result.count(7) > 3 * result.count(2)
tests:
  - name: {nl: Drieduizend worpen, en: Three thousand throws}
    hint:
      nl: Elke som van 2 tot en met 12 moet kunnen, en 7 komt veel vaker voor dan 2.
      en: Every sum from 2 to 12 must be possible, and 7 comes up far more often than 2.
    cases:
      - call: |
          [worp() for _ in range(3000)]
accepted:
  - |
    import random
    def worp():
        return sum(random.choices(range(1, 7), k=2))

# A simulation. `grader check` says how often the tolerance would fail a right answer.
title: {nl: Pi schatten, en: Estimating pi}
signature: schat_pi(n)
description:
  nl: Schat $\pi$ met `n` willekeurige punten in een vierkant, uit het deel dat in de cirkel valt.
  en: Estimate $\pi$ from `n` random points in a square, by the share that falls inside the circle.
tolerance: 0.08
reference: |
  import random

  def schat_pi(n):
      return 4 * sum(random.random() ** 2 + random.random() ** 2 < 1 for _ in range(n)) / n
tests:
  - cases:
      - call: schat_pi(20_000)
      - call: schat_pi(1) in (0, 4)

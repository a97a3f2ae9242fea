# `xs` is drawn from its type hint, and `k` depends on it.
title: De grootste k
signature: |
  def top_k(xs: list[int], k: int) -> list[int]
description: |
  Geef de `k` grootste getallen uit `xs`, van groot naar klein. `k` is nooit groter dan de lengte van `xs`.
reference: |
  def top_k(xs, k):
      return sorted(xs, reverse=True)[:k]
arguments: unchanged
examples:
  - call: top_k([4, 9, 1, 9], 3)
    returns: [9, 9, 4]
tests:
  - name: Allerlei lijsten
    given:
      k: integers(0, len(xs))
mistakes:
  dubbele-weg:
    hint: Een getal dat twee keer voorkomt, telt ook twee keer mee.
    code: |
      def top_k(xs, k):
          return sorted(set(xs), reverse=True)[:k]

# `xs` is drawn from its type hint, and `k` depends on it.
title: {nl: De grootste k, en: The largest k}
signature: |
  def top_k(xs: list[int], k: int) -> list[int]
description:
  nl: |
    Geef de `k` grootste getallen uit `xs`, van groot naar klein. `k` is nooit groter dan de lengte van
    `xs`.
  en: |
    Return the `k` largest numbers of `xs`, from large to small. `k` is never more than the length of `xs`.
reference: |
  def top_k(xs, k):
      return sorted(xs, reverse=True)[:k]
arguments: unchanged
examples:
  - call: top_k([4, 9, 1, 9], 3)
    returns: [9, 9, 4]
tests:
  - name: {nl: Allerlei lijsten, en: All kinds of lists}
    given:
      k: integers(0, len(xs))
mistakes:
  dubbele-weg:
    hint:
      nl: Een getal dat twee keer voorkomt, telt ook twee keer mee.
      en: A number that occurs twice also counts twice.
    code: |
      def top_k(xs, k):
          return sorted(set(xs), reverse=True)[:k]

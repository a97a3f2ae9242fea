# A generator.
title: {nl: Fibonacci tot een grens, en: Fibonacci up to a bound}
signature: fibonacci(grens)
description:
  nl: |
    Schrijf een generator die de Fibonacci-getallen 0, 1, 1, 2, ... oplevert die kleiner zijn dan `grens`.
  en: |
    Write a generator that yields the Fibonacci numbers 0, 1, 1, 2, ... that are less than `grens`.
reference: |
  def fibonacci(grens):
      a, b = 0, 1
      while a < grens:
          yield a
          a, b = b, a + b
require: [yield]
examples:
  - call: fibonacci(8)
    returns: [0, 1, 1, 2, 3, 5]
tests:
  - given:
      grens: integers(0, 10_000)
    inputs: 100

# A generator.
title: Fibonacci tot een grens
signature: fibonacci(grens)
description: Schrijf een generator die de Fibonacci-getallen 0, 1, 1, 2, ... oplevert die kleiner zijn dan `grens`.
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

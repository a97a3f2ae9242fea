# A function as an argument.
title: {nl: Zelf filteren, en: Your own filter}
signature: houd_over(voorwaarde, getallen)
description:
  nl: Geef een nieuwe lijst met de getallen waarvoor de functie `voorwaarde` waar is.
  en: Return a new list of the numbers for which the function `voorwaarde` is true.
reference: |
  def houd_over(voorwaarde, getallen):
      return [getal for getal in getallen if voorwaarde(getal)]
forbid: [filter]
examples:
  - call: |
      houd_over(lambda x: x > 0, [3, -1, 4])
    returns: [3, 4]
tests:
  - given:
      grens: integers(-10, 10)
      voorwaarde: |
        sampled_from([bool, lambda x: x > grens, lambda x: x % 2 == 0])
      getallen: lists(integers(-20, 20))

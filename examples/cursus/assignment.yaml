name: cursus
title: {nl: Programmeren in Python, en: Programming in Python}
order: [tafel, cijfers, top_k, delers, cijfersom, sorteer, zoek, twee_som, worp, houd_over, fibonacci, rekening]
shared:
  list_for_tuple: tip

# NumPy arrays as argument and result, and a prelude.
title: {nl: Standaardiseren, en: Standardising}
signature: standaardiseer(metingen)
description:
  nl: |
    Trek van een array het gemiddelde af, en deel door de standaardafwijking (`np.std`). De metingen zijn
    nooit allemaal gelijk.
  en: |
    Subtract an array's mean from it, and divide by its standard deviation (`np.std`). The measurements are
    never all equal.
packages: [numpy]
prelude: import numpy as np
reference: |
  def standaardiseer(metingen):
      return (metingen - metingen.mean()) / metingen.std()
forbid: [loop]
examples:
  - call: standaardiseer(np.array([1.0, 3.0]))
    returns: np.array([-1.0, 1.0])
tests:
  - given:
      metingen: lists(numbers(-100, 100), min_size=2).map(np.array)
    where: len(set(metingen)) > 1
    inputs: 100
    tolerance: 0.000001
